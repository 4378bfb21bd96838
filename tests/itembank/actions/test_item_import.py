import io
import json

import pytest
from django.core.management import CommandError, call_command

from itembank.actions.item_import import import_items
from itembank.actions.parameters import current_versions
from itembank.actors import OPERATOR
from itembank.errors import Forbidden
from itembank.exchange.item_tables import read_items
from itembank.models import AuditEvent, ItemStatus, Revision, Role
from tests import factories
from tests.files import refused_cells, saved, upload

ITEMS = """item,stem,option_a,option_b,option_c,key,options,max_score,content,rationale,stimulus,enemies,Level
007,=2+2 is?,4,-5,NA,a,,,sums,"Two, and two",case-1,1e5|NA,3
1e5,Pick two,x,y,z,C|A,,,sums,,case-1,,
NA,,,,,D,5,,words,,,,
essay,,,,,,,4,,,,,
"""
WORDED = "item,stem,option_a,option_b,key\nI0001,Why?,Yes,No,A\n"


def load(bank, text, actor=OPERATOR, **options):
    return import_items(actor, bank, read_items(upload(text)), **options)


def test_items_arrive_as_typed_and_those_with_text_as_drafts(bank):
    done = load(bank, ITEMS)
    items = {item.code: item for item in bank.items.all()}
    assert (done.items, done.created, done.drafts) == (4, 4, 2)
    assert [(item.status, item.latest.item_type, item.latest.max_score) for item in map(items.get, ITEM_CODES)] == [
        (ItemStatus.DRAFT, "single-choice", 1),
        (ItemStatus.DRAFT, "multiple-response", 1),
        (ItemStatus.APPROVED, "single-choice", 1),
        (ItemStatus.APPROVED, "score-only", 4),
    ]
    first = items["007"]
    assert [option["text"] for option in first.latest.options] == ["4", "-5", "NA"]
    assert (first.latest.key, items["1e5"].latest.key) == ({"correct": ["A"]}, {"correct": ["A", "C"]})
    assert (first.live, first.content.code, first.stimulus.code) == (None, "sums", "case-1")
    assert first.attributes == {"level": "3"}
    assert list(items["NA"].enemies.all()) == [first]


ITEM_CODES = ["007", "1e5", "NA", "essay"]


def test_a_repeat_changes_nothing_and_may_approve(bank):
    load(bank, ITEMS)
    events = AuditEvent.objects.count()
    done = load(bank, ITEMS)
    assert (done.items, done.created, done.revised, done.recoded, AuditEvent.objects.count()) == (4, 0, 0, 0, events)
    assert load(bank, ITEMS, approve=True).approved == 2
    assert set(bank.items.values_list("status", flat=True)) == {ItemStatus.APPROVED}
    assert Revision.objects.count() == 4


@pytest.mark.parametrize("name", ["items.csv", "items.xlsx"])
def test_an_export_imports_back_unchanged(bank, command, tmp_path, name):
    load(bank, ITEMS)
    assert command("export_items", bank.code, tmp_path / name) == {"items": 4}
    again = command("import_items", bank.code, tmp_path / name)
    assert (again["items"], again["created"], again["revised"], again["recoded"], again["skipped"]) == (4, 0, 0, 0, [])
    command("create_bank", "copy")
    command("import_items", "copy", tmp_path / name)
    for code in (bank.code, "copy"):
        command("export_items", code, tmp_path / f"{code}.csv")
    assert (tmp_path / "copy.csv").read_text() == (tmp_path / f"{bank.code}.csv").read_text()


def test_every_problem_is_listed_and_nothing_stored(bank):
    text = """item,stem,option_a,option_b,option_c,key,max_score,enemies
good,,,,,A,,
q1,Why?,x,y,,C,,
q2,Why?,x,,z,A,,
q3,Why?,x,y,,,,
q4,,,,,,two,nobody
good,,,,,B,,
"""
    assert set(refused_cells(load, bank, text)) == {
        (3, "key", "C"),
        (4, "option_b", ""),
        (5, "key", ""),
        (6, "max_score", "two"),
        (6, "enemies", "nobody"),
        (7, "item", "good"),
    }
    assert not bank.items.exists()


def test_an_item_of_an_unknown_type_is_skipped_with_its_reason(bank):
    done = load(bank, "item,item_type\nq1,hotspot\nq2,Score only\n")
    assert [each["item"] for each in done.skipped] == ["q1"]
    assert [item.code for item in bank.items.all()] == ["q2"]


@pytest.mark.parametrize(
    ("change", "editorial", "keeps"),
    [
        ("item,rationale\nI0001,Because\n", False, True),
        ("item,key\nI0001,B\n", False, False),
        ("item,stem\nI0001,Why not?\n", False, False),
        ("item,option_a,option_b\nI0001,No,Yes\n", False, False),
        ("item,stem\nI0001,Why so?\n", True, True),
    ],
)
def test_first_text_keeps_parameters_and_a_change_of_substance_does_not(bank, change, editorial, keeps):
    factories.add_parameters(bank, factories.binary_items([0.5]))
    load(bank, WORDED, approve=True)
    assert current_versions(bank).get().revision.stem == "Why?"
    done = load(bank, change, approve=True, editorial=editorial)
    live = bank.items.get().live
    assert (live.number, live.generation) == (3, 1 if keeps else 2)
    assert (current_versions(bank).exists(), bool(done.warnings)) == (keeps, not keeps)


def test_a_changed_item_stays_in_use_as_it_was_until_approved(bank):
    load(bank, WORDED, approve=True)
    load(bank, WORDED.replace("Why", "How"))
    item = bank.items.get()
    assert (item.live.stem, item.latest.stem, item.status) == ("Why?", "How?", ItemStatus.APPROVED)


def test_a_highest_score_must_suit_the_parameters_and_the_scores_so_far(bank):
    factories.add_parameters(bank, factories.binary_items([0.5]))
    factories.add_administration(bank, "spring", ["essay"], [[4], [0]])
    text = "item,max_score\nI0001,2\nessay,3\n"
    assert refused_cells(load, bank, text) == [(2, "max_score", "2"), (3, "max_score", "3")]


def test_an_auditor_may_not_import(bank, member):
    with pytest.raises(Forbidden):
        load(bank, ITEMS, member(bank, Role.AUDITOR))


def test_a_form_is_frozen_in_order_and_only_once(bank, command, tmp_path):
    factories.add_items(bank, ["a", "b", "c"])
    file = saved(tmp_path, "item,role,position\nc,Pre-test,10\na,,2\nb,anchor,1\n")
    assert [command("import_form", bank.code, "F", file)["created"] for _ in range(2)] == [1, 0]
    entries = bank.forms.get().entries.values_list("revision__item__code", "role")
    assert list(entries) == [("b", "anchor"), ("a", "scored"), ("c", "pretest")]
    with pytest.raises(CommandError, match="already has other items"):
        command("import_form", bank.code, "F", saved(tmp_path, "item\na\n"))
    with pytest.raises(CommandError, match="z is not an item"):
        command("import_form", bank.code, "G", saved(tmp_path, "item\nz\n"))
    assert bank.forms.count() == 1


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("item,Question,Answer\nq1,Why?,A\n", "attributes, not as text, options or keys: Question, Answer."),
        ("item,key\nq1,A\nExported in May\n", "not notes: Exported in May (row 3)."),
        ("item,content\nq1,care\nq2,Care\n", "separate content codes: Care and care."),
    ],
)
def test_likely_slips_are_named_when_they_are_stored(bank, text, warning):
    (given,) = load(bank, text).warnings
    assert given.endswith(warning)
    assert not load(bank, text).warnings


def test_a_file_that_is_not_there_is_refused_in_json_too(bank, tmp_path):
    output = io.StringIO()
    with pytest.raises(CommandError, match=r"absent\.csv"):
        call_command("import_items", bank.code, tmp_path / "absent.csv", "--json", stdout=output)
    assert "absent.csv" in json.loads(output.getvalue())["error"]
