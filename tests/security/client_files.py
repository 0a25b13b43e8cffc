"""`client.properties` files in the shapes that services and operators hand out.

`Secured.fill` puts in the `$names`.
"""

TLS = """
bootstrap.servers=$TLS
security.protocol=SSL
ssl.ca.location=$folder/ca.pem
"""

PLAIN_JAVA = """
# Connection
bootstrap.servers=SASL_SSL://$SASL
security.protocol=SASL_SSL
sasl.jaas.config=$modules.plain.PlainLoginModule required username='worker' password='$password';
sasl.mechanism=PLAIN
ssl.truststore.type=PEM
ssl.truststore.location=$folder/ca.pem
client.dns.lookup=use_all_dns_ips
session.timeout.ms=45000
acks=all
client.id=cloud-java-client-1

# The schema registry
schema.registry.url=https://registry.invalid
basic.auth.credentials.source=USER_INFO
basic.auth.user.info=key:$password
"""

PLAIN_LIBRDKAFKA = """
bootstrap.servers=$SASL
security.protocol=sasl_ssl
sasl.mechanisms=PLAIN
sasl.username=worker
sasl.password=$password
ssl.ca.location=$folder/ca.pem
"""

SCRAM_WITH_STORE = """
bootstrap.servers : $SASL
security.protocol = SASL_SSL
sasl.mechanism = SCRAM-SHA-512
sasl.jaas.config = $modules.scram.ScramLoginModule required \\
    username="worker" \\
    password="$password";
ssl.protocol=TLSv1.2
ssl.enabled.protocols=TLSv1.2
ssl.endpoint.identification.algorithm=HTTPS
ssl.truststore.location=$folder/truststore.p12
ssl.truststore.password=$store_password
"""

SCRAM_FROM_SECRET_FILE = """
bootstrap.servers=$SASL
security.protocol=SASL_SSL
sasl.mechanism=SCRAM-SHA-256
config.providers=dir
config.providers.dir.class=org.apache.kafka.common.config.provider.DirectoryConfigProvider
sasl.jaas.config=$modules.scram.ScramLoginModule required \\
    username="worker" password="${dir:$folder:password}";
ssl.ca.location=$folder/ca.pem
"""

PLAIN_WITHOUT_TLS = """
bootstrap_servers=$CLEAR
security_protocol=SASL_PLAINTEXT
sasl_mechanism=PLAIN
sasl_plain_username=worker
sasl_plain_password=$password
"""

MUTUAL_STORES = """
bootstrap.servers=$MTLS
security.protocol=SSL
ssl.keystore.type=PKCS12
ssl.keystore.location=$folder/keystore.p12
ssl.keystore.password=$store_password
ssl.key.password=$store_password
ssl.truststore.type=JKS
ssl.truststore.location=$folder/truststore.p12
ssl.truststore.password=$store_password
"""

MUTUAL_PEM_FILES = """
bootstrap.servers=$MTLS
security.protocol=ssl
ssl.ca.location=$folder/ca.pem
ssl.certificate.location=$folder/client.crt
ssl.key.location=$folder/client-encrypted.key
ssl.key.password=$store_password
"""

MUTUAL_PEM_STORE = """
bootstrap.servers=$MTLS
security.protocol=SSL
ssl.truststore.type=PEM
ssl.truststore.location=$folder/ca.pem
ssl.keystore.type=PEM
ssl.keystore.location=$folder/client.pem
ssl.key.password=$store_password
"""

MUTUAL_INLINE = """
bootstrap.servers=$MTLS
security.protocol=SSL
ssl.truststore.type=PEM
ssl.truststore.certificates=$ca_pem
ssl.keystore.type=PEM
ssl.keystore.certificate.chain=$certificate_pem
ssl.keystore.key=$key_pem
"""

_OAUTH = """
bootstrap.servers=$SASL
security.protocol=SASL_SSL
ssl.ca.location=$folder/ca.pem
sasl.mechanism=OAUTHBEARER
"""

OAUTH_JAVA = f"""{_OAUTH}
sasl.oauthbearer.token.endpoint.url=$endpoint
sasl.login.callback.handler.class=$modules.oauthbearer.OAuthBearerLoginCallbackHandler
sasl.jaas.config=$modules.oauthbearer.OAuthBearerLoginModule required \\
    clientId='worker' scope='posts' clientSecret='$password' \\
    extension_logicalCluster='cluster-1' extension_identityPoolId='pool-1';
https.ca.location=$folder/ca.pem
"""

OAUTH_LIBRDKAFKA = f"""{_OAUTH}
sasl.oauthbearer.method=oidc
sasl.oauthbearer.token.endpoint.url=$endpoint
sasl.oauthbearer.client.id=worker
sasl.oauthbearer.client.secret=$password
sasl.oauthbearer.extensions=logicalCluster=cluster-1,identityPoolId=pool-1
https.ca.location=$folder/ca.pem
"""

OAUTH_TOKEN_FILE = f"{_OAUTH}sasl.oauthbearer.token.endpoint.url=file://$folder/token"

MSK_IAM = """
bootstrap.servers=$SASL
security.protocol=SASL_SSL
sasl.mechanism=AWS_MSK_IAM
sasl.jaas.config=software.amazon.msk.auth.iam.IAMLoginModule required;
sasl.client.callback.handler.class=software.amazon.msk.auth.iam.IAMClientCallbackHandler
ssl.ca.location=$folder/ca.pem
"""
