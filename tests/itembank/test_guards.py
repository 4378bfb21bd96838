"""The database itself refuses what must never happen, even through bulk queries that skip the actions."""

import pytest
from django.db import IntegrityError, connection, transaction

from itembank import models
from itembank.actions.banks import create_bank
from itembank.actions.item_sets import freeze
from itembank.actors import OPERATOR
from tests import factories


@pytest.fixture
def filled(bank):
    items = factories.binary_items([-1, 0, 1])
    factories.add_parameters(bank, items)
    factories.add_administration(bank, "spring", items.codes, [[1, "", None]], pretest={"I0002"})
    exam = bank.exams.create(code="exam")
    for code in ("one", "two"):
        freeze(OPERATOR, exam.pools.create(code=code), dict.fromkeys(items.codes[:2], "scored"))
    return bank


def refused(change, message):
    with pytest.raises(IntegrityError, match=message), transaction.atomic():
        change()


def test_history_never_changes(filled):
    refused(lambda: models.AuditEvent.objects.update(actor="someone"), "append-only")
    refused(lambda: models.AuditEvent.objects.all().delete(), "append-only")
    refused(lambda: models.Revision.objects.update(stem="New"), "submitted revision")
    refused(lambda: models.ParameterVersion.objects.update(values={"b": 9}), "never changes")
    refused(lambda: models.ParameterVersion.objects.update(status="proposed"), "proposed, then current")
    refused(lambda: models.Run.objects.update(result={"other": 1}), "finished run")
    refused(lambda: models.Bank.objects.update(scale_run=None), "scale never changes")


def test_a_frozen_pool_never_changes(filled):
    pool = models.Pool.objects.get(code="one")
    refused(lambda: pool.entries.update(role="pretest"), "frozen pool")
    refused(lambda: pool.entries.all().delete(), "frozen pool")
    spare = filled.items.get(code="I0003").live
    refused(lambda: pool.entries.create(position=3, revision=spare, role="pretest"), "frozen pool")
    refused(lambda: models.Pool.objects.update(frozen_at=None), "frozen pool")


def test_an_exam_has_at_most_one_active_pool(filled):
    models.Pool.objects.filter(code="one").update(is_active=True)
    refused(lambda: models.Pool.objects.filter(code="two").update(is_active=True), "(?i)unique")


def test_a_revision_has_one_current_version(filled):
    version = models.ParameterVersion.objects.first()
    version.pk, version.run = None, filled.runs.create(kind="calibration")
    refused(version.save, "(?i)unique")


def test_raw_answers_only_grow_and_only_while_the_sitting_is_open(filled):
    refused(lambda: models.Sitting.objects.update(answers=[1, "", None, 0]), "raw answers")
    finished = models.Sitting.objects.get()
    sitting = models.Sitting.objects.create(
        administration=finished.administration, candidate=finished.candidate, attempt=2, status="open"
    )
    row = models.Sitting.objects.filter(pk=sitting.pk)
    for answers in (["A"], ["A", 1], ["A", 1, "é"]):
        assert row.update(answers=answers) == 1
    for answers in (["A", 1], ["B", 1, "é", 0], ["A", 1, "éé"], []):
        refused(lambda answers=answers: row.update(answers=answers), "raw answers")


def test_nothing_crosses_between_banks(filled):
    other = create_bank(OPERATOR, "other")
    stranger = factories.add_items(other, ["X"])["X"]
    own = filled.items.first()
    form = filled.forms.create(code="draft")
    refused(lambda: form.entries.create(position=1, revision=stranger.live), "crosses")
    refused(lambda: own.enemies.add(stranger), "crosses")
    refused(lambda: filled.items.update(bank=other), "crosses")
    candidate = other.candidates.create(code="c")
    refused(lambda: filled.administrations.get().sittings.create(candidate=candidate), "crosses")


def test_the_view_has_a_row_per_response(filled):
    with connection.cursor() as cursor:
        cursor.execute("SELECT position, answer, seconds, is_pretest FROM itembank_response ORDER BY position")
        assert cursor.fetchall() == [(1, "1", None, False), (2, "", None, True), (3, None, None, False)]
