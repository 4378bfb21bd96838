"""Importing a module of pages registers them."""

from django.contrib import admin

from itembank.accounts import pages  # noqa: F401
from itembank.admin import (  # noqa: F401
    audit,
    banks,
    content,
    exams,
    imports,
    item_sets,
    items,
    parameters,
    run_actions,
    runs,
    sitting_filters,
    sittings,
    users,
)
from itembank.finding import sightings, tree_pages  # noqa: F401

site_urls = admin.site.urls
