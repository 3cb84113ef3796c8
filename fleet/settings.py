import os
from importlib.resources import files
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

from fleet import environment

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries templates and static files inside the package; a checkout has them beside it.
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent


def _url(variable: environment.Variable, *schemes: str) -> str:
    value = variable.read().rstrip("/")
    if value and not value.lower().startswith(tuple(f"{scheme}://" for scheme in schemes)):
        expected = " or ".join(f"{scheme}://" for scheme in schemes)
        raise ImproperlyConfigured(f"{variable.name} must start with {expected}")
    return value


def _days(variable: environment.Variable) -> int:
    value = variable.read() or variable.default
    if not value.isdecimal() or not 30 <= int(value) <= 10_000:
        raise ImproperlyConfigured(f"{variable.name} must be a number of days from 30 to 10000")
    return int(value)


def _networks(variable: environment.Variable) -> list[IPv4Network | IPv6Network]:
    try:
        return [ip_network(each, strict=False) for each in variable.read_list()]
    except ValueError as error:
        raise ImproperlyConfigured(f"{variable.name}: {error}") from None


def _database() -> dict[str, Any]:
    if url := _url(environment.DATABASE_URL, "postgres", "postgresql"):
        config: dict[str, Any] = environ.Env.db_url_config(url)
        options = {"connect_timeout": 10, "application_name": "fleet", **config.get("OPTIONS", {})}
        return config | {"OPTIONS": options, "CONN_HEALTH_CHECKS": True}
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": environment.private_file(FLEET_DATA_DIR / environment.DATABASE_FILE),
        "OPTIONS": {
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
        },
    }


FLEET_DATA_DIR = environment.data_dir()
FLEET_DEMO = (
    os.environ.get(environment.DEMO) == environment.DATA_DIR.read() != ""
    and not environment.DATABASE_URL.read()
)
FLEET_URL = _url(environment.URL, "https", "http")
FLEET_GOOGLE_ENDPOINT = _url(environment.GOOGLE_ENDPOINT, "https", "http")
FLEET_REDIS_URL = _url(environment.REDIS_URL, "redis", "rediss")
FLEET_LINK_BASE = FLEET_URL or os.environ.get(environment.SERVED_AT, "http://127.0.0.1:8000")
FLEET_WEBHOOK_ALLOW = _networks(environment.WEBHOOK_ALLOW)
FLEET_HEARTBEAT_URL = _url(environment.HEARTBEAT_URL, "https", "http")
FLEET_OIDC_ISSUER = _url(environment.OIDC_ISSUER, "https", "http")
FLEET_OIDC_CLIENT_ID = environment.OIDC_CLIENT_ID.read()
FLEET_OIDC_CLIENT_SECRET = environment.OIDC_CLIENT_SECRET.read()
FLEET_OIDC_DOMAINS = [domain.lstrip("@") for domain in environment.OIDC_DOMAINS.read_list()]
if FLEET_OIDC_ISSUER and not (
    FLEET_OIDC_CLIENT_ID and FLEET_OIDC_CLIENT_SECRET and FLEET_OIDC_DOMAINS
):
    raise ImproperlyConfigured("FLEET_OIDC_ISSUER needs a client id, a client secret and domains")
FLEET_RETENTION_DAYS = _days(environment.RETENTION_DAYS)

SECRET_KEY = environment.secret_key(FLEET_DATA_DIR)
DATABASES = {"default": _database() | {"CONN_MAX_AGE": 600}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "fleet",
    "fleet.store",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django_htmx",
    "ninja",
]
MIDDLEWARE = [
    "fleet.web.middleware.health_checks",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.gzip.GZipMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "fleet.web.middleware.AccessMiddleware",
    "fleet.web.middleware.UserErrorMiddleware",
    "fleet.web.middleware.viewer_time_zone",
]
ROOT_URLCONF = "fleet.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.messages.context_processors.messages",
                "fleet.web.frame.frame",
            ],
            "builtins": ["django.templatetags.static", "fleet.web.formats", "fleet.web.widgets"],
        },
    }
]

TIME_ZONE = "UTC"
USE_I18N = False

STATIC_URL = "/static/"
STATIC_ROOT = FLEET_DATA_DIR / "static"
STATICFILES_DIRS = [_ASSETS / "static", ("plotly", str(files("plotly") / "package_data"))]
STORAGES = {"staticfiles": {"BACKEND": "fleet.web.static_files.Storage"}}

AUTH_USER_MODEL = "store.User"
AUTH_PASSWORD_VALIDATORS = [
    {
        "NAME": "django.contrib.auth.password_validation.MinimumLengthValidator",
        "OPTIONS": {"min_length": 10},
    },
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "overview"
LOGOUT_REDIRECT_URL = "sign-in"

_public = urlsplit(FLEET_URL)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if _public.hostname:
    ALLOWED_HOSTS.append(f"[{_public.hostname}]" if ":" in _public.hostname else _public.hostname)
    CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc.lower()}"]
if _public.scheme == "https":
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_HSTS_SECONDS = 365 * 86_400
# HSTS for subdomains and preloading is for the domain's owner to choose.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

# Cookies ignore ports, so the demo must not overwrite those of a real Fleet on the same machine.
SESSION_COOKIE_NAME = "fleet_demo_session" if FLEET_DEMO else "fleet_session"
CSRF_COOKIE_NAME = "fleet_csrf"
CSRF_FAILURE_VIEW = "fleet.web.errors.csrf_failure"
DATA_UPLOAD_MAX_MEMORY_SIZE = 256 * 1024
DATA_UPLOAD_MAX_NUMBER_FILES = 0
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        # Plotly writes inline styles and draws into blobs.
        "style-src": ["'self'", "'unsafe-inline'"],
        "img-src": ["'self'", "data:", "blob:"],
        "base-uri": ["'none'"],
        "object-src": ["'none'"],
        "frame-ancestors": ["'none'"],
    }
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "fleet.logs.JsonFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "googleapiclient": {"level": "ERROR"},
        "fleet": {"level": "INFO"},
    },
}
