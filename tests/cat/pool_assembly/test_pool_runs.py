import pytest
from django.core.management import CommandError
from django.urls import reverse

from itembank.runs.worker import work
from tests.factories import add_administration


def items_of(exam, pool):
    return set(exam.pools.get(code=pool).entries.values_list("revision__item__code", flat=True))


def test_pools_are_frozen_without_resting_or_overexposed_items(exam, bank, command, tmp_path):
    bank.items.filter(code="A0001").update(status="resting")
    add_administration(bank, "spring", ["A0002", "A0003"], [[1, 1], [1, -1], [0, -1]], exam=exam)
    arguments = ("--count", 2, "--size", 59, "--max-exposure", 0.5, "--html", tmp_path / "report.html")
    made = command("assemble_pools", "rn", *arguments)
    first, second = (items_of(exam, pool["name"]) for pool in made["pools"])
    assert [first, second] == [set(pool["items"]) for pool in made["pools"]]
    assert set(bank.items.values_list("code", flat=True)) - first - second == {"A0001", "A0002"}
    assert not exam.pools.filter(frozen_at=None).exists()
    assert "Left out, as overexposed: A0002." in made["warnings"]


def test_a_match_shares_just_the_overlap(exam, command):
    made = command("assemble_pools", "rn", "--match", "A", "--avoid", "B", "--overlap", 4)
    items = items_of(exam, "pool-1")
    assert [len(items), len(items & items_of(exam, "A")), len(items & items_of(exam, "B"))] == [40, 4, 0]
    assert made["largest_gap"] < 0.02


def test_a_repair_replaces_only_what_was_lost(exam, bank, command):
    bank.items.filter(code="A0010").update(blocked_reason="leaked")
    bank.items.filter(code="A0021").update(status="retired")
    command("assemble_pools", "rn", "--repair", "A", "--avoid", "B")
    assert items_of(exam, "pool-1") ^ items_of(exam, "A") == {"A0010", "A0021", "C0010", "C0021"}


def test_bad_requests_are_refused_and_store_nothing(exam, command):
    for arguments, message in [
        (("--count", 4, "--size", 40), "need 160 items; 120 are eligible"),
        (("--count", 2, "--size", 5), "would run out"),
        (("--count", 2), "just one of a size"),
        (("--repair", "A"), "nothing to repair"),
        (("--size", 20, "--leave-out", "X9"), "X9"),
        (("--size", 20, "--max-exposure", 0.2), "no sittings"),
    ]:
        with pytest.raises(CommandError, match=message):
            command("assemble_pools", "rn", *arguments)
    assert exam.pools.count() == 2


def test_the_study_is_one_click_from_pools_assembled_on_a_page(exam, bank, client, member):
    client.force_login(member(bank, "psychometrician").user)
    asked = {"exam": "rn", "match": exam.pools.get(code="A").pk, "name": "spring"}
    report = client.post(reverse("admin:start_run", args=["nursing", "pool_assembly"]), asked).url
    run = bank.runs.latest("pk")
    work(run.pk)
    study_url = reverse("admin:study_new_pools", args=[run.pk])
    assert study_url in client.get(report).text
    client.post(study_url)
    study = bank.runs.latest("pk")
    assert (study.kind, study.settings["pools"]) == ("comparability", ["A", "spring-1"])


def test_an_area_that_cannot_be_matched_is_named(exam, command):
    made = command("assemble_pools", "rn", "--count", 6, "--size", 20)
    assert made["largest_gap"] > 0.02
    assert any("information differs by over 2% in: " in warning for warning in made["warnings"])
