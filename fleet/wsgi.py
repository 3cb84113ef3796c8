import os
from importlib import import_module

from django.core.wsgi import get_wsgi_application

from fleet import garbage

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "fleet.settings")
application = get_wsgi_application()
# Before the server forks, so that its processes share the code and the first request is quick.
import_module("fleet.urls")
garbage.settle()
