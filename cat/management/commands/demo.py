from typing import Any

from django.core.management import call_command

from cat.demo.logins import logins
from cat.demo.programme import BANK, EXAM, NAME, build
from itembank.errors import Refusal
from itembank.management.base import ItembankCommand, Options, Reply
from itembank.models import Bank


class Command(ItembankCommand):
    help = "Set up the database and build a generated licensure programme in it, if it is not there."

    def handle(self, *args: Any, **options: Any) -> None:
        call_command("migrate", verbosity=0)
        super().handle(*args, **options)

    def act(self, options: Options) -> Reply:
        bank = Bank.objects.filter(code=BANK).first()
        if bank is None:
            self.stderr.write("Building the demo. The first time on a machine also compiles the kernels.", str)
            with self.progress() as progress:
                build(progress)
        elif bank.name != NAME:
            raise Refusal(f"The demo needs the bank code {BANK!r}, which is taken.")
        lines = [f"  {login.username:22}{login.password}" for login in logins().values()]
        text = "\n".join(["The demo is ready for `itembank serve`. Its user names and passwords:", *lines])
        return Reply(text, {"bank": BANK, "exam": EXAM, "created": bank is None, "logins": logins()})
