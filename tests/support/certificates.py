"""Throwaway certificates."""

import subprocess

import pytest

from tests.support.programs import need


def self_signed(folder, name):
    """The paths of a certificate for this machine, which is its own CA, and of its key."""
    certificate, key = folder / f"{name}.crt", folder / f"{name}.key"
    options = (
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=localhost -addext"
    )
    names = "subjectAltName=DNS:localhost,IP:127.0.0.1"
    command = [need("openssl"), *options.split(), names, "-out", certificate, "-keyout", key]
    subprocess.run(command, check=True, capture_output=True)
    return certificate, key


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    folder = tmp_path_factory.mktemp("certificates")
    return {name: self_signed(folder, name) for name in ("server", "client", "stranger")}
