"""A real Turkle server: `python turkle_site.py FOLDER`. Prints its port and an API token.

Turkle's wheel is a Django app without a site, so the site is here.
"""

import sys
from pathlib import Path

import django
from django.conf import settings

urlpatterns = []


def configure(folder):
    contrib = ("admin", "auth", "contenttypes", "sessions", "messages", "staticfiles")
    settings.configure(
        SECRET_KEY="only for tests",
        ALLOWED_HOSTS=["127.0.0.1"],
        ROOT_URLCONF=__name__,
        STATIC_URL="/static/",
        LOGIN_REDIRECT_URL="index",
        USE_TZ=True,
        TIME_ZONE="UTC",
        X_FRAME_OPTIONS="SAMEORIGIN",
        DEFAULT_AUTO_FIELD="django.db.models.AutoField",
        PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
        TURKLE_AUTO_ACCEPT_DEFAULT=False,
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": folder / "db"}},
        INSTALLED_APPS=[
            "turkle",
            *(f"django.contrib.{name}" for name in contrib),
            "guardian",
            "djaa_list_filter2",
            "rest_framework",
            "rest_framework.authtoken",
        ],
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            "django.contrib.messages.middleware.MessageMiddleware",
        ],
        AUTHENTICATION_BACKENDS=[
            "django.contrib.auth.backends.ModelBackend",
            "guardian.backends.ObjectPermissionBackend",
        ],
        TEMPLATES=[
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "APP_DIRS": True,
                "OPTIONS": {
                    "context_processors": [
                        "django.template.context_processors.request",
                        "django.contrib.auth.context_processors.auth",
                        "django.contrib.messages.context_processors.messages",
                        "turkle.utils.turkle_vars",
                    ]
                },
            }
        ],
        REST_FRAMEWORK={
            "DEFAULT_AUTHENTICATION_CLASSES": ["rest_framework.authentication.TokenAuthentication"],
            "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAdminUser"],
            "DEFAULT_PAGINATION_CLASS": "rest_framework.pagination.PageNumberPagination",
            "PAGE_SIZE": 100,
        },
    )
    django.setup()


def main():
    configure(Path(sys.argv[1]))
    from django.contrib import admin
    from django.contrib.auth.models import User
    from django.contrib.staticfiles.handlers import StaticFilesHandler
    from django.core.management import call_command
    from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
    from django.core.wsgi import get_wsgi_application
    from django.urls import include, path
    from rest_framework.authtoken.models import Token

    urlpatterns.append(path("admin/", admin.site.urls))
    urlpatterns.append(path("api/", include("turkle.api.urls")))
    urlpatterns.append(path("", include("django.contrib.auth.urls")))
    urlpatterns.append(path("", include("turkle.urls")))
    call_command("migrate", verbosity=0)
    token = Token.objects.create(user=User.objects.create_superuser("admin"))
    server = ThreadedWSGIServer(("127.0.0.1", 0), WSGIRequestHandler)
    server.set_app(StaticFilesHandler(get_wsgi_application()))
    print(server.server_port, token.key, flush=True)
    server.serve_forever()


if __name__ == "__main__":
    main()
