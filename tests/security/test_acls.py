"""The documented ACLs are enough, and the worker needs each of them."""

import json

import pytest
from click.testing import CliRunner
from confluent_kafka.admin import AclBindingFilter, ResourcePatternType, ResourceType

from stream_sentiment.cli.main import cli
from tests.clients import administer, create_topic, produce, read_all, unique
from tests.processes import ROOT, START_SECONDS, Service
from tests.security import client_files as files
from tests.security.rights import ANY_RIGHT, LEAST, create_topics, user_with
from tests.security.workers import POSTS, arguments_for, last_words, limited_worker


def await_outcomes(service, count):
    service.wait_until(lambda: service.metric("records_total") == count, START_SECONDS)


def test_the_manual_lists_these_acls():
    manual = (ROOT / "docs" / "security.md").read_text(encoding="utf-8")
    section = manual.partition("## The least ACLs")[2]
    rows = [line.split("|")[1:-1] for line in section.splitlines()]
    listed, command = {}, None
    for named, *right in (row for row in rows if len(row) == 4 and "`" in row[3]):
        command = named.strip(" `").rpartition(" ")[2] or command
        operation, kind, name = (cell.strip(" `") for cell in right)
        listed.setdefault(command, []).append(f"{operation} {kind} {name}".lower())
    defaults = {"input": "tweets", "output": "sentiment"}
    assert listed == {
        command: [right.format(**defaults).replace("_ID", " id").lower() for right in rights]
        for command, rights in LEAST.items()
    }


def test_each_command_works_with_its_own_acls(secured, tmp_path):
    topics = create_topics(secured)
    (tmp_path / "posts.txt").write_text("so glad that it works\n")

    def run(rights, *command):
        login = user_with(secured, LEAST[rights], topics)
        arguments = arguments_for(secured, topics, files.PLAIN_JAVA, login)
        result = CliRunner().invoke(cli, [*command, *arguments])
        assert result.exit_code == 0, result.output
        return result.stdout

    run("feed", "feed", str(tmp_path / "posts.txt"))
    with limited_worker(secured, LEAST["worker"], topics) as (service, _):
        await_outcomes(service, 1 + len(POSTS))
    assert len(read_all(secured.admin, topics["output"], at_least=2)) == 2
    windows = run("watch", "watch", "--csv").splitlines()
    assert len(windows) > 1
    assert "invalid_json" in run("list", "dead-letters", "list")
    run("replay", "dead-letters", "replay")
    assert read_all(secured.admin, topics["input"], at_least=4)[-1].value() == POSTS[1]


def test_the_trainer_reads_labels_with_its_own_acl(secured, tmp_path):
    topics = create_topics(secured)
    label = json.dumps({"text": "what a lovely day", "label": "positive"})
    produce(secured.admin, f"{topics['output']}.labels", [label])
    login = user_with(secured, LEAST["trainer"], topics)
    arguments = arguments_for(secured, topics, files.PLAIN_JAVA, login)
    with Service("trainer", "--once", "--store", tmp_path / "store", *arguments) as trainer:
        assert trainer.wait(START_SECONDS) == 0, trainer.log
        assert "1 label" in trainer.log


@pytest.mark.parametrize("lacking", LEAST["worker"])
def test_the_worker_names_the_acl_that_it_lacks(secured, lacking):
    rights = [right for right in LEAST["worker"] if right != lacking]
    with limited_worker(secured, rights) as (service, topics):
        _, kind, name = lacking.format(**topics).removesuffix("*").split()
        kind = kind.lower().replace("_", " ")
        assert f"an ACL is missing for {kind} {name}" in last_words(service)


def test_an_acl_that_is_taken_away_stops_the_worker(secured):
    with limited_worker(secured, LEAST["worker"]) as (service, topics):
        await_outcomes(service, len(POSTS))
        anything = ResourcePatternType.ANY, None, None, *ANY_RIGHT
        on_output = AclBindingFilter(ResourceType.TOPIC, topics["output"], *anything)
        administer(secured.admin, "delete_acls", [on_output])
        while service.running:
            produce(secured.admin, topics["input"], POSTS)
        assert f"an ACL is missing for topic {topics['output']}" in last_words(service)


def test_a_topic_that_may_not_be_created_is_named(secured):
    topics = {"input": create_topic(secured.admin), "output": unique()}
    with limited_worker(secured, LEAST["worker"], topics) as (service, _):
        assert "create it yourself, or grant the Create ACL" in last_words(service)


def test_at_least_once_needs_no_transactional_id_and_a_size_limit_is_learnt_by_refusal(secured):
    """Without DescribeConfigs the worker cannot ask for the limit."""
    topics = create_topics(secured, {"max.message.bytes": 1800})
    produce(secured.admin, topics["input"], [b"a fine day, number %d" % n for n in range(300)])
    rights = [right for right in LEAST["worker"] if "TRANSACTIONAL_ID" not in right]
    flags = ["--delivery=at-least-once"]
    with limited_worker(secured, rights, topics, flags=flags) as (service, _):
        await_outcomes(service, 300 + len(POSTS))
        assert service.metric("records_total", outcome="scored") == 301
    assert len({each.key() for each in read_all(secured.admin, topics["output"])}) == 301
