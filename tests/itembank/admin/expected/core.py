"""Lists, record pages, runs, accounts and finding."""

from itembank.accounts.actions import invite
from itembank.actors import OPERATOR, Actor
from itembank.models import Run
from itembank.models.searches import SavedSearch
from tests.itembank.admin.table import (
    ANALYSTS,
    AUDITOR,
    BUILDERS,
    EVERYONE,
    MANAGER,
    MANAGERS,
    NOBODY,
    OVERSEERS,
    SEE_CANDIDATES,
    VIEWERS,
    WRITER,
    Expect,
    marked,
    person,
)


def add_rows(bank):
    invite(OPERATOR, bank, f"new@{bank.code}.example", {WRITER}, site="")
    SavedSearch.objects.create(owner=person(bank, MANAGER), name=marked(bank), query=f"q={marked(bank)}")
    Actor(person(bank, AUDITOR)).record(bank, "view item", bank.items.first(), reason=marked(bank))


def an_item(bank):
    """One that is neither the writer's nor the reviewer's."""
    return {"pk": bank.items.earliest("pk").pk}


def a_run(bank):
    return {"pk": Run.objects.filter(bank=bank, kind="example").earliest("pk").pk}


def records(roles, *model_names):
    return {f"itembank_{name}_{page}": Expect(roles) for name in model_names for page in ("changelist", "change")}


PAGES = {
    "index": Expect(EVERYONE),
    **records(VIEWERS, "bank", "contentcode", "parameterversion", "form", "exam", "pool", "administration"),
    **records(VIEWERS, "sittingfilter", "run"),
    **records(SEE_CANDIDATES, "candidate", "sitting"),
    **records(OVERSEERS, "auditevent"),
    "itembank_item_changelist": Expect(EVERYONE, lambda bank: {"text": 1}),
    "itembank_item_change": Expect(VIEWERS, an_item),
    "itembank_run_change": Expect(VIEWERS, a_run),
    "create_bank": Expect(NOBODY),
    "set_roles": Expect(MANAGERS),
    "set_thresholds": Expect(MANAGERS),
    "save_filter": Expect(ANALYSTS),
    "start_run example": Expect(ANALYSTS),
    "run_progress": Expect(VIEWERS, a_run),
    "cancel_run": Expect(ANALYSTS, a_run),
    "approve_run": Expect(ANALYSTS, a_run),
    "download_report": Expect(SEE_CANDIDATES, a_run),
    "import_items": Expect(BUILDERS),
    "import_form": Expect(BUILDERS),
    "import_responses": Expect(ANALYSTS),
    "export_items": Expect(VIEWERS),
    "account": Expect(EVERYONE),
    "invite": Expect(MANAGERS),
    "withdraw_invitation": Expect(MANAGERS),
    "second_factor_rule": Expect(MANAGERS),
    "export_audit": Expect(OVERSEERS),
    "item_sightings": Expect(OVERSEERS, an_item),
    "bulk_items": Expect(BUILDERS, lambda bank: {"action": "attribute", "all": "on"}),
    "save_search": Expect(EVERYONE),
    "forget_search": Expect(MANAGERS, lambda bank: {"pk": person(bank, MANAGER).saved_searches.get().pk}),
    "content_tree": Expect(VIEWERS),
    "export_content": Expect(VIEWERS),
    **dict.fromkeys(["add_code", "edit_code", "remove_code", "import_content"], Expect(BUILDERS)),
}
