import pytest

from tests.itembank.accounts.logging_in import PASSWORD


@pytest.fixture
def writer(team):
    team.writer.user.set_password(PASSWORD)
    team.writer.user.save()
    return team.writer.user


@pytest.fixture
def mail(settings, mailoutbox):
    settings.EMAIL_IS_SET_UP = True
    return mailoutbox
