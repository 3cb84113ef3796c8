import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from threading import Event, Thread
from time import monotonic

import pytest

from fleet.notify import transport
from fleet.notify.sender import Result, Verdict, ping
from fleet.notify.target import Target
from tests.notify.receiver import LOOPBACK
from tests.notify.samples import alert, deliver, target_at


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(transport, "TOTAL_SECONDS", 0.3)
    started = monotonic()
    yield
    assert monotonic() - started < 5


@contextmanager
def trickling(start):
    """The URL of a server that answers with `start`, and then a byte at a time for ever."""
    done = Event()

    def serve():
        with suppress(OSError), listener.accept()[0] as stream:
            stream.sendall(start)
            while not done.wait(0.01):
                stream.sendall(b"x")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        Thread(target=serve, daemon=True).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        done.set()


def test_a_ping_is_a_get(receiver):
    result = ping(f"{receiver.url}/beat/é", allow=LOOPBACK)

    assert result == Result(Verdict.DELIVERED, 200, "ok", 0)
    assert [(each.method, each.path) for each in receiver.requests] == [("GET", "/beat/%C3%A9")]


def test_a_ping_is_guarded_and_validated(receiver):
    assert ping(receiver.url, allow=[]).verdict is Verdict.REJECTED
    assert ping("not a URL", allow=LOOPBACK).verdict is Verdict.REJECTED
    assert receiver.requests == []


def test_a_name_is_resolved_once_and_only_a_permitted_address_is_used(receiver, dns):
    class Rebinding(list):
        def __iter__(self):
            del dns["hooks.example"]
            return super().__iter__()

    dns["hooks.example"] = Rebinding(["127.0.0.2", "127.0.0.1"])

    assert ping(f"http://hooks.example:{receiver.port}", allow=LOOPBACK).status == 200
    assert receiver.requests[0].headers["Host"] == f"hooks.example:{receiver.port}"


def test_a_name_that_resolves_to_a_private_address_is_rejected(receiver, dns):
    dns["hooks.example"] = ["127.0.0.1"]

    result = ping(f"http://hooks.example:{receiver.port}", allow=[])

    assert result.verdict is Verdict.REJECTED
    assert "FLEET_WEBHOOK_ALLOW" in result.reply
    assert receiver.requests == []


def test_an_unknown_name_is_retried_and_not_repeated():
    explanation = "The destination's host name could not be resolved."

    assert ping("https://unknown.example", allow=[]) == Result(Verdict.RETRY, None, explanation)


def test_a_refused_connection_is_retried():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        result = ping(f"http://127.0.0.1:{unheard.getsockname()[1]}", allow=LOOPBACK)

    assert result == Result(Verdict.RETRY, None, "The destination refused the connection.")


def test_an_answer_that_is_not_http_is_retried():
    with trickling(b"SSH-2.0\r\n") as url:
        result = ping(url, allow=LOOPBACK)

    assert result == Result(Verdict.RETRY, None, "The destination's answer was not valid HTTP.")


def test_a_damaged_secret_does_not_raise(receiver):
    result = deliver("webhook", Target(receiver.url, ""))

    assert result.verdict is Verdict.RETRY
    assert receiver.requests == []


def test_a_proxy_in_the_environment_is_not_used(receiver, monkeypatch):
    monkeypatch.setenv("http_proxy", receiver.url)
    monkeypatch.setenv("no_proxy", "")

    ping(f"{receiver.url}/beat", allow=LOOPBACK)

    assert receiver.requests[0].path == "/beat"


@pytest.mark.usefixtures("impatient")
class TestTheDeadline:
    def test_ends_a_wait_for_a_silent_receiver(self, receiver):
        with receiver.hold():
            result = ping(receiver.url, allow=LOOPBACK)

        assert result.verdict is Verdict.RETRY
        assert "did not answer" in result.reply

    def test_ends_a_wait_for_dns(self, monkeypatch):
        answered = Event()
        monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: answered.wait(10))

        result = ping("https://slow.example", allow=[])
        answered.set()

        assert "did not answer" in result.reply

    def test_ends_a_trickling_status_line(self):
        with trickling(b"HTTP/1.1 ") as url:
            assert "did not answer" in ping(url, allow=LOOPBACK).reply

    @pytest.mark.parametrize("framing", [b"\r\n", b"Transfer-Encoding: chunked\r\n\r\nffff\r\n"])
    def test_ends_a_trickling_body_whose_status_still_counts(self, framing):
        with trickling(b"HTTP/1.1 200 OK\r\n" + framing) as url:
            assert ping(url, allow=LOOPBACK).verdict is Verdict.DELIVERED


def test_a_huge_binary_reply_becomes_a_short_printable_excerpt(receiver):
    receiver.reply = b"a\x00\xff\x1b\n" * 1_000_000

    reply = ping(receiver.url, allow=LOOPBACK).reply

    assert len(reply) == 500
    assert reply.isprintable()


@pytest.mark.parametrize("padding", [0, *range(490, 502)])
def test_a_secret_is_hidden_wherever_the_excerpt_ends(receiver, padding):
    receiver.reply = "-" * padding + "QWERTYUPASDFGHJK"

    reply = ping(f"{receiver.url}/QWERTYUPASDFGHJKLZXC", allow=LOOPBACK).reply

    assert not any(map(str.isupper, reply))


def test_sends_from_many_threads_do_not_wait_for_each_other(receiver):
    kind = "webhook"
    target = target_at(kind, receiver.url)

    with ThreadPoolExecutor(16) as pool, receiver.hold():
        sends = [pool.submit(deliver, kind, target, alert(number)) for number in range(16)]
        requests = receiver.wait_for(16)

    assert {each.result().verdict for each in sends} == {Verdict.DELIVERED}
    assert {each.json["data"]["alerts"][0]["id"] for each in requests} == set(range(16))
