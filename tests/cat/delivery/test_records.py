"""What was delivered stays as it was, whatever changes afterwards."""

import pytest
from django.db import IntegrityError, transaction

from analysis import irt
from cat.delivery.actions import recompute
from cat.delivery.delivered import load_test
from cat.engine import Rules
from cat.pools.actions import create_exam
from itembank.actions.scoring_rules import correct_key
from itembank.actors import OPERATOR
from itembank.models import Remedy, Revision, ScoringRule, Sitting
from tests.cat.delivery.programme import RULES, WORDING, WRONG, add_exam, add_form, codes_in
from tests.factories import add_parameters, binary_items


def test_a_changed_parameter_key_or_rule_leaves_earlier_sittings_and_their_replays_alone(bank, api, command):
    add_exam(bank)
    done, waiting = api.sit("done")[-1], api.start("waiting").json()
    before = command("replay", done["id"])
    add_parameters(bank, binary_items([1.0] * 24, a=0.7, prefix="A"))
    for revision in Revision.objects.all():
        correct_key(OPERATOR, revision, Remedy.REKEY, keys=["A"], reason="Miskeyed")
    create_exam(OPERATOR, bank, "rn", Rules.from_toml(RULES.replace("0.1", "2.9").replace("6", "4")))
    load_test.cache_clear()

    assert before["matches"]
    assert command("replay", done["id"]) == before
    assert api.read(done).json() == done
    kept, later = api.finish(waiting)[-1]["result"], api.sit("later")[-1]["result"]
    assert (kept["items"], kept["passed"]) == (6, True)
    assert (later["items"], later["passed"], later["theta"] < 0) == (4, False, True)


def test_only_the_frozen_revision_is_delivered_and_the_key_follows_the_options_id(bank, api):
    add_exam(bank, wording=WORDING | {"options": WORDING["options"][::-1][1:] + WORDING["options"][2:]})
    for item in bank.items.all():
        item.latest = item.revisions.create(number=2, submitted=False, **WORDING | {"stem": "A newer draft"})
        item.save()
    states = api.sit()
    assert not any("newer" in reply.text for reply in api.replies)
    assert [option["id"] for option in states[0]["item"]["options"]] == ["B", "A", "C"]
    assert states[-1]["result"]["passed"]


def test_a_replay_names_the_first_difference_from_the_record(bank, api, command):
    add_exam(bank)
    api.sit()
    forged = Sitting.objects.get()
    result = forged.results.get()
    forged.pk, forged.attempt, forged.answers = None, 2, ["A"] * 6
    forged.save()
    forged.results.create(theta=result.theta, se=result.se, passed=True)
    replayed = command("replay", forged.pk)
    assert not replayed["matches"]
    assert replayed["differences"][0].startswith("Position ")
    assert "passed was True, and replays as False." in replayed["differences"]


def test_the_database_keeps_a_sittings_start_events_and_end(bank, api):
    add_exam(bank, '[delivery]\nrelease = "automatic"')
    api.sit()
    for change in [{"start": {}}, {"events": [{}]}, {"setup": None}, {"status": "open"}, {"released_at": None}]:
        with pytest.raises(IntegrityError), transaction.atomic():
            Sitting.objects.update(**change)


@pytest.mark.parametrize("add", [add_exam, add_form])
def test_a_result_is_recomputed_under_other_scoring_rules_without_being_stored(bank, api, add):
    add(bank)
    started = api.start(of="exams/rn" if add is add_exam else "forms/one").json()
    codes = codes_in(api.answer(started, WRONG) + api.finish(api.read(started).json())[1:])
    sitting, revision = Sitting.objects.get(), Revision.objects.get(item__code=codes[0])

    def under(remedy, *keys):
        return recompute(sitting, {revision.lineage: ScoringRule(remedy=remedy, keys=[{"correct": [k]} for k in keys])})

    def expected(codes):
        rows = bank.runs.get().parameter_versions.filter(revision__item__code__in=codes)
        items = irt.Items(irt.Item(str(row.pk), row.model, row.values) for row in rows)
        found = irt.estimate_abilities([[1] * len(items)], items, "eap" if add is add_exam else "wle")
        return pytest.approx(found.theta[0], abs=1e-4)

    assert recompute(sitting).theta == sitting.results.get().theta < under(Remedy.REKEY, "A").theta
    assert under(Remedy.REKEY, "A").theta == under(Remedy.SEVERAL_KEYS, "A", "B").theta == expected(codes)
    assert under(Remedy.CREDIT_ALL).theta == expected(codes)
    assert (under(Remedy.DROP).theta, under(Remedy.DROP).passed) == (expected(codes[1:]), True)
    assert sitting.results.count() == 1
