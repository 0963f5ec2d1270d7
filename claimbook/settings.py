"""Django's settings. docs/running.md lists the environment variables."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import environ

from claimbook.home import Home
from claimbook.stack.programs import programs_dir
from gate.errors import Refused

env = environ.Env()
home = Home.open()

CLAIMBOOK_HOME = home.path
LEDGER_DIR = Path(env.str("CLAIMBOOK_LEDGER_DIR", default=str(CLAIMBOOK_HOME / "ledger")))
LEDGER_URL = env.str("CLAIMBOOK_LEDGER_URL", default="")  # s3://bucket/folder, in place of LEDGER_DIR
LEDGER_MIRROR = env.str("CLAIMBOOK_LEDGER_MIRROR", default="")  # a folder, or s3://bucket/folder
BACKUP_DAYS = env.int("CLAIMBOOK_BACKUP_DAYS", default=35)

# A wheel carries templates/ and static/ inside this package; a checkout keeps them beside it.
PACKAGE_DIR = Path(__file__).resolve().parent
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent
# As an installed app, django-ninja would add a tenth of a second to every command. Only its docs page needs these.
NINJA_DIR = Path(find_spec("ninja").origin).parent  # type: ignore[union-attr,arg-type]

DEBUG = False
SECRET_KEY = env.str("CLAIMBOOK_SECRET_KEY", default="") or home.secret_key()
ROOT_URLCONF = "claimbook.urls"
WSGI_APPLICATION = "claimbook.wsgi.application"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False

INSTALLED_APPS = [
    "claimbook",
    "erasure",
    "erasure.backups",
    "erasure.stores",
    "handoff",
    "knowledge",
    "imports",
    "claims",
    "access",
    "ui",
    "gate",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
]

MIDDLEWARE = [
    "claimbook.operations.probes.answer_probes",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "access.middleware.installation_middleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "ui.middleware.PageMiddleware",
    "access.signin.middleware.RequireTwoFactorMiddleware",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates", NINJA_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "claimbook.operations.workers.worker_warning",
            ],
        },
    }
]
FORM_RENDERER = "ui.forms.Renderer"
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"  # Not cookies: a message may hold a name.

# Sign-in

AUTH_USER_MODEL = "access.User"
AUTHENTICATION_BACKENDS = ["access.signin.backend.Backend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = ACCOUNT_LOGOUT_REDIRECT_URL = "account_login"
LOGIN_REDIRECT_URL = "/"
SESSION_COOKIE_AGE = env.int("CLAIMBOOK_SESSION_HOURS", default=12) * 3600

ACCOUNT_ADAPTER = "access.signin.adapters.AccountAdapter"
ACCOUNT_EMAIL_VERIFICATION = "none"  # Only admins set addresses.
ACCOUNT_FORMS = {
    "login": "access.signin.forms.LoginForm",
    "change_password": "access.signin.forms.ChangePasswordForm",
    "reauthenticate": "access.signin.forms.ConfirmForm",
}
ACCOUNT_LOGIN_METHODS = {"username", "email"}
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_SIGNUP_ENABLED = False
ALLAUTH_TRUSTED_PROXY_COUNT = env.int("CLAIMBOOK_PROXY_COUNT", default=0)
MFA_ADAPTER = "access.signin.adapters.TwoFactorAdapter"
MFA_ALLOW_UNVERIFIED_EMAIL = True
MFA_TOTP_ISSUER = "Claimbook"
MFA_TOTP_TOLERANCE = 1

OIDC_ISSUER = env.str("OIDC_ISSUER", default="").rstrip("/")
SOCIALACCOUNT_ADAPTER = "access.signin.adapters.SingleSignOnAdapter"
SOCIALACCOUNT_LOGIN_ON_GET = True  # Our Content-Security-Policy lets no form lead to another site.
if OIDC_ISSUER:
    identity_provider = {
        "provider_id": "oidc",
        "name": env.str("OIDC_NAME", default="single sign-on"),
        "client_id": env.str("OIDC_CLIENT_ID"),
        "secret": env.str("OIDC_CLIENT_SECRET"),
        "settings": {
            "server_url": OIDC_ISSUER,
            "oauth_pkce_enabled": True,
            "verified_email": env.list("OIDC_VERIFIED_DOMAINS", default=[]),
        },
    }
    SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [identity_provider]}}

# Database

EMBEDDED_DATABASE = not env.str("DATABASE_URL", default="")
if not EMBEDDED_DATABASE and not env.str("DATABASE_URL").startswith(("postgres://", "postgresql://")):
    raise Refused("DATABASE_URL must start with postgres:// or postgresql://.")
database: dict[str, Any] = (
    {"NAME": "claimbook", "USER": "claimbook", "HOST": str(home.postgres_socket_dir), "PORT": 5432}
    if EMBEDDED_DATABASE
    else env.db_url("DATABASE_URL")
)
database["ENGINE"] = "claimbook.postgresql"
# The ORM binds on the client and never prepares; this lets a plain psycopg.Cursor prepare its hot statements.
database["OPTIONS"] = {"prepare_threshold": 2, "connect_timeout": 10, **database.get("OPTIONS", {})}
# Only web servers pool (see wsgi.py): a command or a worker needs one connection, and should fail at once without it.
if pool_size := env.int("CLAIMBOOK_POOL_SIZE", default=0):
    database["OPTIONS"]["pool"] = {"min_size": 1, "max_size": pool_size, "timeout": 10, "reconnect_timeout": 3}
DATABASES = {"default": database}

# Background work and the shared cache

CELERY_BROKER_URL = env.str("CELERY_BROKER_URL", default="") or f"redis+socket://{home.broker_socket}"
# Celery reads this when a task is first queued, so a command that queues nothing never imports it.
os.environ["CELERY_CONFIG_MODULE"] = "claimbook.celery_config"

WARN_WITHOUT_WORKER = True

# Every periodic task, as "name": {"task": "app.tasks.function", "schedule": seconds}.
CELERY_BEAT_SCHEDULE: dict[str, dict[str, Any]] = {
    "check the audit log": {"task": "access.tasks.check_audit_log", "schedule": 120},
    "mail notices": {"task": "access.tasks.sweep_notices", "schedule": 300},
    "drop ended sessions": {"task": "access.tasks.drop_ended_sessions", "schedule": 3600},
    "embed waiting passages": {"task": "knowledge.tasks.embed", "schedule": 300},
    "read waiting messages": {"task": "knowledge.messages.tasks.extract", "schedule": 60, "options": {"expires": 60}},
    "expire conversations": {"task": "knowledge.tasks.expire_conversations", "schedule": 3600},
    "apply new margins": {"task": "claims.tasks.apply_margins", "schedule": 300},
    "suggest duplicates": {"task": "imports.matching.tasks.suggest", "schedule": 180, "options": {"expires": 180}},
    "imports and syncs": {"task": "imports.tasks.sweep", "schedule": 30, "options": {"expires": 30}},
    "delete abandoned uploads": {"task": "imports.tasks.tidy", "schedule": 600, "options": {"expires": 600}},
    "erasure sweep": {"task": "erasure.tasks.sweep", "schedule": 5, "options": {"expires": 60}},
    "mirror the ledger": {"task": "erasure.backups.tasks.update_mirror", "schedule": 30, "options": {"expires": 30}},
    "delete expired backups": {"task": "erasure.backups.tasks.delete_expired", "schedule": 3600},
    "audit anchor": {"task": "erasure.tasks.anchor_audit_log", "schedule": 300},
    "erasure reminders": {"task": "erasure.desk.tasks.remind", "schedule": 60, "options": {"expires": 60}},
    "refresh totals": {"task": "handoff.tasks.refresh_totals", "schedule": 45, "options": {"expires": 45}},
    "settle in bulk": {"task": "handoff.tasks.sweep_settlements", "schedule": 300},
    "index for search": {"task": "handoff.tasks.index_for_search", "schedule": 10, "options": {"expires": 10}},
}

# The hours, in the installation's time zone, in which a scrub may lock tables for longer than two seconds.
SCRUB_HOURS = env.list("CLAIMBOOK_SCRUB_HOURS", cast=int, default=[2, 3, 4])

CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.redis.RedisCache",
        "LOCATION": env.str("CACHE_URL", default="")
        or env.str("CELERY_BROKER_URL", default="").replace("redis+socket:", "unix:").replace("virtual_host=", "db=")
        or f"unix://{home.broker_socket}?db=1",
        "KEY_PREFIX": "claimbook",
    }
}

# Models. No text leaves this machine unless CLAIMBOOK_LLM_URL is set.

LANGUAGE_MODEL_URL = env.str("CLAIMBOOK_LLM_URL", default="").rstrip("/")
LANGUAGE_MODEL_NAME = env.str("CLAIMBOOK_LLM_MODEL", default="")
LANGUAGE_MODEL_KEY = env.str("CLAIMBOOK_LLM_KEY", default="")
EMBEDDING_MODEL = env.str("CLAIMBOOK_EMBEDDING_MODEL", default="")  # a folder, or "off"
MODEL_CACHE_DIR = programs_dir() / "models"

# Files

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static", NINJA_DIR / "static"]
WHITENOISE_USE_FINDERS = True
MEDIA_ROOT = CLAIMBOOK_HOME / "files"
FILE_UPLOAD_HANDLERS = [
    "django.core.files.uploadhandler.MemoryFileUploadHandler",
    "claimbook.uploads.NamelessUploadHandler",
]
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700
STORAGES = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if FILES_URL := env.str("CLAIMBOOK_FILES_URL", default=""):
    STORAGES["default"] = {"BACKEND": "gate.s3_files.S3Files"}

# Imports

IMPORT_LIMIT_MB = env.int("CLAIMBOOK_IMPORT_LIMIT_MB", default=100)
# Where an admin may point a sync: under these folders, and at these S3 servers besides Amazon's.
SYNC_FOLDERS = [folder for folder in env.list("CLAIMBOOK_SYNC_FOLDERS", default=[]) if folder.startswith("/")]
SYNC_S3_ENDPOINTS = env.list("CLAIMBOOK_SYNC_S3_ENDPOINTS", default=[])

# The web

# The address that users open, when a proxy stands in front.
PUBLIC_URL = env.str("CLAIMBOOK_URL", default="").rstrip("/")
BASE_URL = PUBLIC_URL or f"http://127.0.0.1:{env.int('CLAIMBOOK_PORT', default=8000)}"
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(env.url("CLAIMBOOK_URL").hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

DATA_UPLOAD_MAX_MEMORY_SIZE = 16 * 1024 * 1024
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

# E-mail. Without EMAIL_URL it is dropped, since printing it would put personal data in the log.

EMAIL_CONFIGURED = bool(env.str("EMAIL_URL", default=""))
globals().update(env.email_url_config(env.str("EMAIL_URL", default="") or "dummymail://"))
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = env.str("EMAIL_FROM", default="claimbook@localhost")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"valueless": {"()": "claimbook.logs.ValuelessFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "valueless"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        # Its warnings quote mistyped paths, which can hold anything.
        "django.request": {"level": "ERROR"},
        "django.server": {"handlers": [], "level": "ERROR", "propagate": True},
    },
}
