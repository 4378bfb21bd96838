import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.urls import reverse
from django.utils import timezone

from analysis import irt
from cat.engine import Rules
from cat.pools.actions import create_exam, freeze_pool
from cat.pools.loading import content_area
from cat.pools.rules import exam_rules
from itembank.actions.banks import create_bank
from itembank.actors import OPERATOR
from itembank.errors import Forbidden, Refusal
from itembank.models import Exam, Role
from tests.factories import add_items, add_parameters


def test_repeating_create_exam_adds_a_version_only_for_changed_rules(bank, command, tmp_path, rules_toml):
    def create(text):
        (tmp_path / "rules.toml").write_text(text)
        reply = command("create_exam", "nursing", "rn", tmp_path / "rules.toml")
        return reply["version"], reply["created"], reply["cut"]

    assert create(rules_toml) == (1, 1, 0.1)
    assert create(f"# The same.\n{rules_toml}") == (1, 0, 0.1)
    assert create(rules_toml.replace("0.1", "0.2")) == (2, 1, 0.2)
    exam = Exam.objects.get()
    bank.standards.create(exam=exam, cut=0.5, effective_from=timezone.localdate())
    assert create(rules_toml.replace("0.1", "0.2").replace("= 8", "= 9")) == (3, 1, 0.5)
    assert (exam_rules(exam).cut, exam_rules(exam).max_items) == (0.5, 9)


def test_exams_need_a_free_code_and_a_role(exam, member):
    rules, developer = Rules(cut=0.7, max_items=5), member(exam.bank, Role.TEST_DEVELOPER)
    with pytest.raises(Refusal, match="another bank"):
        create_exam(OPERATOR, create_bank(OPERATOR, "law"), "rn", rules)
    with pytest.raises(Refusal, match="code"):
        create_exam(OPERATOR, exam.bank, "two words", rules)
    with pytest.raises(Forbidden, match="approve"):
        create_exam(developer, exam.bank, "rn", rules)
    with pytest.raises(Forbidden):
        freeze_pool(member(exam.bank, Role.AUDITOR), exam, "C", ["C0001"])


def test_an_imported_pool_is_frozen_once(exam, command, tmp_path):
    file = tmp_path / "pool.csv"
    add_items(exam.bank, ["new"])
    file.write_text("item,status\nC0001,\nC0002,scored\nnew,pretest\n")
    first, second = (command("import_pool", "rn", "C", file) for _ in range(2))
    assert (first["items"], first["created"], second) == (3, 1, first | {"created": 0})
    assert exam.pools.get(code="C").frozen_at
    file.write_text("item\nC0001\n")
    with pytest.raises(CommandError, match="frozen pool cannot change"):
        command("import_pool", "rn", "C", file)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("C0001\nnew", "new has no approved parameters"),
        ("C0001\nC0001", "already in row 2"),
        ("C0001,pretst", "column status, value 'pretst'"),
        ("C0001\nunknown", "unknown is not an item"),
        ("C0001\ncliff", "steeper: cliff"),
    ],
)
def test_a_pool_with_an_unusable_item_is_not_stored(exam, command, tmp_path, rows, message):
    add_items(exam.bank, ["new"])
    add_parameters(exam.bank, irt.Items([irt.Item("cliff", "2pl", {"a": 30.0, "b": 0.0, "c": 0.0})]))
    (tmp_path / "pool.csv").write_text(f"item,status\n{rows}\n")
    with pytest.raises(CommandError, match=message):
        command("import_pool", "rn", "C", tmp_path / "pool.csv")
    assert exam.pools.count() == 2


def test_an_item_counts_toward_the_deepest_area_that_has_a_share():
    rules = Rules(cut=0, max_items=1, content={"care": 0.5, "care.child": 0.5})
    paths = [["care", "care.adult"], ["care", "care.child", "infant"], ["law", "tort"], []]
    assert [content_area(path, rules) for path in paths] == ["care", "care.child", "law", ""]


def test_pages_create_an_exam_change_its_rules_and_import_a_pool(exam, client, member, rules_toml):
    client.force_login(member(exam.bank, Role.TEST_DEVELOPER).user)
    url = reverse("admin:create_exam", args=[exam.bank.pk])
    assert "there is no such setting" in client.post(url, {"code": "pn", "rules": "cot = 1"}).text
    assert "already an exam" in client.post(url, {"code": "rn", "rules": rules_toml}).text
    example = client.get(url).context["form"]["rules"].value()
    assert "60 to 250 items" in client.post(url, {"code": "pn", "rules": example}, follow=True).text

    url = reverse("admin:exam_rules", args=[exam.pk])
    shown = client.get(url).context["form"]["rules"].value()
    assert Rules.from_toml(shown) == exam_rules(exam)
    client.post(url, {"rules": shown.replace("max_items = 8", "max_items = 9")})
    assert exam_rules(exam).max_items == 9

    url = reverse("admin:import_pool", args=[exam.pk])
    client.post(url, {"name": "C", "file": SimpleUploadedFile("pool.csv", b"item\nC0001\nC0002\n")})
    assert exam.pools.get(code="C").entries.count() == 2

    client.force_login(member(exam.bank, Role.AUDITOR).user)
    assert client.get(url).status_code == 403
    client.force_login(member(create_bank(OPERATOR, "law"), Role.MANAGER).user)
    assert client.get(url).status_code == 404
