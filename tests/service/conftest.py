from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from itertools import count

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from tests.servers import wait_for


class Gate:
    """A place at which a job of `tasks.py` waits."""

    def __init__(self, file):
        self.file, self.path = file, str(file)

    def reached(self, by=1):
        """Waits until so many processes have come to the gate, and returns their ids."""

        def arrivals():
            pids = {int(mark.suffix[1:]) for mark in self.file.parent.glob(f"{self.file.name}.*")}
            return pids if len(pids) >= by else None

        return wait_for(arrivals, "the job at its gate")

    def open(self):
        self.file.touch()


@pytest.fixture
def gates(tmp_path):
    return (Gate(tmp_path / f"gate-{number}") for number in count())


@pytest.fixture
def gate(gates):
    return next(gates)


@pytest.fixture
def club(make_dataset):
    return make_dataset("club")


@pytest.fixture
def certificate(tmp_path):
    """A file with a self-signed certificate for 127.0.0.1, and its key."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=test")
    now = datetime.now(UTC)
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(days=1), now + timedelta(days=1))
    names = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    signed = draft.add_extension(names, critical=False).sign(key, hashes.SHA256())
    secret = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    path = tmp_path / "certificate.pem"
    path.write_bytes(signed.public_bytes(Encoding.PEM) + secret)
    return path
