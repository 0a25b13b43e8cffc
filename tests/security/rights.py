"""The least ACLs of each command, as docs/security.md lists them, and users that hold them."""

from confluent_kafka.admin import (
    AclBinding,
    AclBindingFilter,
    AclOperation,
    AclPermissionType,
    AdminClient,
    ResourcePatternType,
    ResourceType,
)

from tests.clients import administer, configuration, create_topic, unique, wait_until

# Each is an operation, a kind of resource and its name. A name that ends in * is a prefix.
LEAST = {
    "worker": [
        "READ TOPIC {input}",
        "WRITE TOPIC {output}",
        "WRITE TOPIC {output}.distributions",
        "WRITE TOPIC {output}.dead-letters",
        "READ GROUP stream-sentiment.{output}",
        "WRITE TRANSACTIONAL_ID stream-sentiment.{output}.*",
    ],
    "feed": ["WRITE TOPIC {input}"],
    "watch": ["READ TOPIC {output}.distributions"],
    "trainer": ["READ TOPIC {output}.labels"],
    "list": ["READ TOPIC {output}.dead-letters", "READ TOPIC {output}.dead-letters.replayed"],
    "replay": [
        "READ TOPIC {output}.dead-letters",
        "READ TOPIC {output}.dead-letters.replayed",
        "WRITE TOPIC {output}.dead-letters.replayed",
        "WRITE TOPIC {input}",
        "WRITE TRANSACTIONAL_ID stream-sentiment.{output}.dead-letters.replay",
    ],
}
ANY_RIGHT = AclOperation.ANY, AclPermissionType.ANY
SUFFIXES = ["", ".distributions", ".dead-letters", ".dead-letters.replayed", ".labels"]


def create_topics(secured, output_config=None):
    """All of a deployment's, since none of the ACLs above allows creating one."""
    names = {"input": create_topic(secured.admin), "output": unique()}
    for suffix in SUFFIXES:
        create_topic(secured.admin, names["output"] + suffix, config=output_config)
    return names


def user_with(secured, rights, topics):
    """The client option that logs in as a new user with just these rights."""
    user = next(secured.limited_users)
    bindings = [binding(user, right.format(**topics)) for right in rights]
    administer(secured.admin, "create_acls", bindings)
    # The broker learns of them a moment after the controller has answered.
    admin = AdminClient(configuration(secured.admin))
    anywhere = ResourceType.ANY, None, ResourcePatternType.ANY
    held = AclBindingFilter(*anywhere, f"User:{user}", None, *ANY_RIGHT)
    wait_until(lambda: len(admin.describe_acls(held).result()) == len(rights), what="the ACLs")
    return f"sasl.username={user}"


def binding(user, right):
    operation, kind, name = right.split()
    pattern = ResourcePatternType["PREFIXED" if name.endswith("*") else "LITERAL"]
    resource = ResourceType[kind], name.removesuffix("*"), pattern
    allowed = AclOperation[operation], AclPermissionType.ALLOW
    return AclBinding(*resource, f"User:{user}", "*", *allowed)
