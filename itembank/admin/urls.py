"""Importing a module of pages registers them."""

from django.contrib import admin

from itembank import models
from itembank.admin.records import RecordAdmin

for _name in "Bank ContentCode Item ParameterVersion Form Pool Exam Administration Candidate Sitting SittingFilter Run AuditEvent".split():
    admin.site.register(getattr(models, _name), RecordAdmin)

site_urls = admin.site.urls
