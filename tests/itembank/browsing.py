from django.conf import settings
from django.test import Client


def become(page, actor):
    """Carry on in this browser as someone else."""
    client = Client()
    client.force_login(actor.user)
    (cookie,) = (each for each in page.context.cookies() if each["name"] == settings.SESSION_COOKIE_NAME)
    page.context.add_cookies([cookie | {"value": client.cookies[settings.SESSION_COOKIE_NAME].value}])
