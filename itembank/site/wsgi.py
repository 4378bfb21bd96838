import os

from django.core.wsgi import get_wsgi_application

from itembank.runs.warming import warm_kernels

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "itembank.site.settings")
application = get_wsgi_application()
# No candidate should wait while a kernel loads.
warm_kernels()
