import gc
import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "claimbook.settings")
os.environ.setdefault("CLAIMBOOK_POOL_SIZE", "8")

application = get_wsgi_application()
get_resolver().check()  # import the views now, so that the first visitor does not wait for it
gc.freeze()  # or each full collection would go through all that was imported, in the middle of some request
