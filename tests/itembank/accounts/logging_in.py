import re
import time
from contextlib import contextmanager
from datetime import timedelta
from unittest.mock import patch

from django.urls import reverse
from django.utils import timezone

PASSWORD, NEW_PASSWORD = "quiet river lantern", "seven green kettles"


def log_in(client, login="writer", password=PASSWORD):
    return client.post(reverse("account_login"), {"login": login, "password": password})


def is_in(client):
    return client.get(reverse("admin:account")).status_code == 200


def link_in(text):
    return re.search(r"http://testserver(/accounts/[\w/-]+)", text)[1]


def actions_of(bank, name):
    return list(bank.audit_events.filter(actor=name).order_by("pk").values_list("action", flat=True))


@contextmanager
def later(**interval):
    step = timedelta(**interval)
    now, seconds = timezone.now() + step, time.time() + step.total_seconds()
    with patch("django.utils.timezone.now", lambda: now), patch("time.time", lambda: seconds):
        yield
