from django.contrib.admin.apps import SimpleAdminConfig


class SiteConfig(SimpleAdminConfig):
    """Discovers nothing: commands then load no pages, and the task queue's tables get none."""

    default_site = "itembank.admin.site.Site"
