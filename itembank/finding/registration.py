from django.apps import apps
from django.db.models.signals import post_migrate, pre_migrate

from itembank.finding import index

pre_migrate.connect(index.before_migrations, sender=apps.get_app_config("itembank"))
post_migrate.connect(index.after_migrations, sender=apps.get_app_config("itembank"))
