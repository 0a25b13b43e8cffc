"""A throw-away certificate authority, and the files that operators are handed."""

import datetime
import ipaddress

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import pkcs12

PEM = serialization.Encoding.PEM
DAY = datetime.timedelta(days=1)


class Identity:
    """A key and its certificate, valid for 127.0.0.1 and no name. Without an issuer, a CA."""

    def __init__(self, name, issuer=None):
        self.key = ec.generate_private_key(ec.SECP256R1())
        self.name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
        signer = issuer or self
        now = datetime.datetime.now(datetime.UTC)
        loopback = x509.IPAddress(ipaddress.ip_address("127.0.0.1"))
        extensions = [
            (x509.BasicConstraints(ca=issuer is None, path_length=None), True),
            (x509.SubjectAlternativeName([loopback]), False),
            (x509.SubjectKeyIdentifier.from_public_key(self.key.public_key()), False),
            (x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.key.public_key()), False),
            (x509.KeyUsage(True, *[False] * 4, not issuer, not issuer, False, False), True),
        ]
        serial = x509.random_serial_number()
        builder = x509.CertificateBuilder(signer.name, self.name, self.key.public_key(), serial)
        builder = builder.not_valid_before(now - DAY).not_valid_after(now + DAY)
        for extension, critical in extensions:
            builder = builder.add_extension(extension, critical)
        self.certificate = builder.sign(signer.key, hashes.SHA256())

    @property
    def certificate_pem(self):
        return self.certificate.public_bytes(PEM).decode()

    def key_pem(self, password=None):
        layout = serialization.PrivateFormat.PKCS8
        return self.key.private_bytes(PEM, layout, _encryption(password)).decode()

    def key_store(self, password):
        encryption = _encryption(password)
        return pkcs12.serialize_key_and_certificates(
            b"client", self.key, self.certificate, None, encryption
        )

    def trust_store(self, password):
        entry = pkcs12.PKCS12Certificate(self.certificate, b"ca")
        return pkcs12.serialize_java_truststore([entry], _encryption(password))

    def revocation_list(self, revoked):
        now = datetime.datetime.now(datetime.UTC)
        entry = x509.RevokedCertificateBuilder(revoked.certificate.serial_number, now - DAY).build()
        builder = x509.CertificateRevocationListBuilder(self.name, now - DAY, now + DAY)
        signed = builder.add_revoked_certificate(entry).sign(self.key, hashes.SHA256())
        return signed.public_bytes(PEM).decode()


def _encryption(password):
    if password is None:
        return serialization.NoEncryption()
    return serialization.BestAvailableEncryption(password.encode())
