"""Settings. All that a deployment changes comes from the environment."""

from importlib.metadata import distribution
from pathlib import Path

import environ
import platformdirs

from socialrec.home import secret_key

env = environ.Env()
PACKAGE = Path(__file__).resolve().parent
HOME = Path(env.str("SOCIALREC_HOME", default=platformdirs.user_data_dir("socialrec"))).expanduser().resolve()
HOME.mkdir(mode=0o700, parents=True, exist_ok=True)

SECRET_KEY = env.str("SOCIALREC_SECRET_KEY", default="") or secret_key(HOME)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
ROOT_URLCONF = "socialrec.urls"
# The address that other devices use; empty while the server is for this machine alone.
PUBLIC_URL = env.str("SOCIALREC_PUBLIC_URL", default="")
# A model on the Hugging Face hub, a copied model folder, a word2vec file, or "none".
WORD_VECTORS = env.str("SOCIALREC_VECTORS", default="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")

INSTALLED_APPS = [
    "socialrec",
    "socialrec.accounts",
    "socialrec.datasets",
    "socialrec.jobs",
    "labeling",
    "scoring",
    "recommendations",
    # The URL module finds the admin classes, which spares each command their imports.
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "bootstrap",
    "django_htmx",
    "lucide",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A wheel holds the templates inside the package, where APP_DIRS finds them; a checkout holds them beside it.
        "DIRS": [PACKAGE.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["lucide.templatetags.lucide", "django.contrib.humanize.templatetags.humanize"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

DATABASES = {"default": env.db("DATABASE_URL", default=f"sqlite:///{HOME / 'socialrec.sqlite3'}")}
if "sqlite" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
    }
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
MEDIA_ROOT = HOME / "files"

REDIS_URL = env.str("REDIS_URL", default="")
# A job whose worker is silent for twice this long goes to another.
JOB_LEASE_SECONDS = env.float("SOCIALREC_LEASE_SECONDS", default=20)

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "socialrec.accounts.authentication.HashedTokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "drf_standardized_errors.handler.exception_handler",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
    "URL_FORMAT_OVERRIDE": None,
}

STATIC_URL = "/static/"
STATICFILES_DIRS = [("plotly", str(distribution("plotly").locate_file("plotly/package_data")))]
WHITENOISE_USE_FINDERS = True

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
TIME_ZONE = "UTC"
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "datasets"

# Packages later in the flow add their tables here, so that `datasets` need not import them.
EXTRA_TABLES: list[str] = []
