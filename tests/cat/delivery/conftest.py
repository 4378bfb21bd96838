from datetime import timedelta

import pytest
from django.utils import timezone

from tests.cat.delivery.programme import DeliverySystem


@pytest.fixture
def api(bank):
    return DeliverySystem(bank)


@pytest.fixture
def wait(monkeypatch):
    """wait(minutes=5) moves the site's clock on."""

    def move(**time):
        now = timezone.now
        monkeypatch.setattr(timezone, "now", lambda: now() + timedelta(**time))

    return move
