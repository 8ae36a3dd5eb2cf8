from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ed25519


def for_localhost(folder):
    """A file with a self-signed certificate and its key."""
    key, now, pem = ed25519.Ed25519PrivateKey.generate(), datetime.now(UTC), serialization.Encoding.PEM
    name, path = x509.Name.from_rfc4514_string("CN=localhost"), folder / "localhost.pem"
    signed = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(signed.sign(key, None).public_bytes(pem) + private)
    return path
