import ssl
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from fleet.notify import transport
from fleet.notify.sender import Verdict, ping
from tests.notify.receiver import LOOPBACK, Receiver


@pytest.fixture
def certificate(tmp_path):
    """A file with a self-signed certificate for hooks.example, and its key."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=hooks.example")
    day = timedelta(days=1)
    signed = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("hooks.example")]), False)
        .sign(key, hashes.SHA256())
    )
    path = tmp_path / "hooks.pem"
    private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    path.write_bytes(signed.public_bytes(Encoding.PEM) + private)
    return path


@pytest.fixture
def names_asked_for():
    return []


@pytest.fixture
def secure(certificate, names_asked_for, dns):
    dns["hooks.example"] = dns["other.example"] = ["127.0.0.1"]
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    context.sni_callback = lambda _, name, __: names_asked_for.append(name)
    transport._tls_context.cache_clear()
    with Receiver(context) as receiver:
        yield receiver
    transport._tls_context.cache_clear()


def test_the_certificate_is_checked_for_the_name(secure, certificate, names_asked_for, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))

    right = ping(f"https://hooks.example:{secure.port}", allow=LOOPBACK)
    wrong = ping(f"https://other.example:{secure.port}", allow=LOOPBACK)

    assert (right.verdict, wrong.verdict) == (Verdict.DELIVERED, Verdict.RETRY)
    assert names_asked_for == ["hooks.example", "other.example"]
    assert len(secure.requests) == 1


def test_an_untrusted_certificate_gets_no_request(secure):
    assert "certificate" in ping(f"https://hooks.example:{secure.port}", allow=LOOPBACK).reply
    assert secure.requests == []
