"""A real browser, logged in to a live site."""

import shutil

import pytest
from django.conf import settings
from django.contrib.auth.models import User
from django.test import Client


@pytest.fixture(scope="session")
def chromium():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not program:
        pytest.skip("Browser tests need chromium on PATH.")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(chromium, live_server, committing_db):
    """A page on which `goto` takes a path, logged in as a site administrator. Any console error fails the test."""
    client = Client()
    client.force_login(User.objects.create_superuser("administrator"))
    session = client.cookies[settings.SESSION_COOKIE_NAME]
    with chromium.new_context(base_url=live_server.url, viewport={"width": 1280, "height": 900}) as context:
        context.add_cookies([{"name": session.key, "value": session.value, "url": live_server.url}])
        errors = []
        page = context.new_page()
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        yield page
    assert errors == []
