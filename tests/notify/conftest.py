import socket

import pytest

from tests.notify.receiver import Receiver


@pytest.fixture
def receiver():
    with Receiver() as running:
        yield running


@pytest.fixture(autouse=True)
def dns(monkeypatch):
    """Names and their addresses. Any other name is unknown, so no test leaves this machine."""
    names = {"127.0.0.1": ["127.0.0.1"]}

    def getaddrinfo(host, port, *args, **kwargs):
        if host not in names:
            raise socket.gaierror(socket.EAI_NONAME, f"{host} is not known")
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", (each, port)) for each in names[host]]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    return names
