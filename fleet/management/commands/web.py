import os
from argparse import ArgumentParser
from ipaddress import ip_address
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.urls import reverse
from django.utils.module_loading import import_string
from filelock import FileLock
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger

from fleet.auth.setup import needs_setup, setup_key
from fleet.domain.errors import UserError
from fleet.management.base import FleetCommand, add_address
from fleet.management.processes import STOP_SECONDS, address_of, listen, stop_with_supervisor

_UNUSED_STATIC = ["datasets", "templates", "widgetbundle.js", "ext", "htmax*", "htmx-2*", "redoc*"]
# A request sent just as the server hangs up is lost, so the other side must hang up first.
# Google's load balancers keep an idle connection for 600 seconds.
_IDLE_CONNECTION_SECONDS = 620


class _Log(Logger):  # type: ignore[misc]
    def setup(self, cfg: object) -> None:
        """Leaves the level and the format to Django's logging."""
        self.error_log.propagate = True


class _Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, **options: object) -> None:
        self._options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> object:
        return import_string("fleet.wsgi.application")


class Command(FleetCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address(parser)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        stop_with_supervisor()
        listener = listen(host, port)
        address, port = listener.getsockname()[:2]
        bound = ip_address(address)
        if settings.FLEET_DEMO and not bound.is_loopback:
            raise UserError("The demo has no sign-in, so it listens only on loopback.")
        if not settings.FLEET_URL:
            settings.ALLOWED_HOSTS.append(
                "*" if bound.is_unspecified else f"[{host}]" if ":" in host else host
            )
        with FileLock(settings.FLEET_DATA_DIR / "static.lock"):
            call_command("collectstatic", verbosity=0, interactive=False, ignore=_UNUSED_STATIC)

        url = settings.FLEET_URL or address_of(host, port)
        self.say(f"Fleet is at {url}{reverse('overview')}")
        if not settings.FLEET_DEMO and needs_setup():
            link = url + reverse("setup", args=[setup_key()])
            self.say(f"Create the admin with this one-time link: {link}")
        connection.close()
        # However many dashboards are open, polling gets the processor first.
        os.nice(5)
        _Server(
            bind=f"fd://{listener.detach()}",
            worker_class="gthread",
            workers=2,
            threads=8,
            keepalive=_IDLE_CONNECTION_SECONDS,
            preload_app=True,
            graceful_timeout=STOP_SECONDS,
            limit_request_line=8190,
            control_socket_disable=True,
            logger_class=_Log,
        ).run()
