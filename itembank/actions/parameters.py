from collections.abc import Collection, Iterable

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Coalesce

from itembank.actions.banks import lock
from itembank.actors import Actor, Permission
from itembank.errors import Refusal, name_some
from itembank.models import Bank, ParameterStatus, ParameterVersion, Revision, Run


def current_versions(bank: Bank) -> QuerySet[ParameterVersion]:
    """The current version of each item: that of its live revision, or of its latest if none is approved."""
    current = ParameterVersion.objects.filter(revision__item__bank=bank, status=ParameterStatus.CURRENT)
    # As an OR of two filters, this fails in SQLite 3.54's query planner.
    return current.filter(revision=Coalesce("revision__item__live", "revision__item__latest"))


@transaction.atomic
def make_current(actor: Actor, run: Run) -> None:
    """Approve the versions that a run proposed. The first that a bank approves define its scale."""
    bank = run.bank
    actor.require(Permission.APPROVE, bank)
    lock(bank)
    proposed = run.parameter_versions.filter(status=ParameterStatus.PROPOSED)
    versions = list(proposed.select_related("revision"))
    if bank.scale_run_id is None:
        if not versions:
            raise Refusal(f"{run} proposes no parameters, so it cannot define the bank's scale.")
        bank.scale_run = run
        bank.has_rasch_scale = all(version.model in ("rasch", "pcm") for version in versions)
        bank.save(update_fields=["scale_run", "has_rasch_scale"])

    lineages = {version.revision.lineage: version for version in versions}
    siblings = [
        revision
        for revision in Revision.objects.filter(item__in=proposed.values("revision__item")).only("item", "generation")
        if revision.lineage in lineages
    ]
    superseded = ParameterVersion.objects.filter(revision__in=siblings, status=ParameterStatus.CURRENT).update(
        status=ParameterStatus.SUPERSEDED
    )
    proposed.update(status=ParameterStatus.CURRENT)
    inherit((lineages[each.lineage], each) for each in siblings if each.pk != lineages[each.lineage].revision_id)
    actor.record(bank, "approve parameters", run, after={"approved": len(versions), "superseded": superseded})


def inherit(pairs: Iterable[tuple[ParameterVersion, Revision]]) -> None:
    """Make each version current for an editorial revision of its item too, inside the caller's action."""
    ParameterVersion.objects.bulk_create(
        ParameterVersion(
            revision=revision,
            run_id=version.run_id,
            inherited_from=version,
            status=ParameterStatus.CURRENT,
            **{name: getattr(version, name) for name in ("model", "values", "errors", "correlations", "responses")},
        )
        for version, revision in pairs
    )


@transaction.atomic
def hold_back(actor: Actor, run: Run, codes: Collection[str], reason: str) -> None:
    """Keep some of a run's proposals from ever becoming current."""
    actor.require(Permission.APPROVE, run.bank)
    lock(run.bank)
    if not reason.strip():
        raise Refusal("Give a reason for holding the items back.")
    proposed = run.parameter_versions.filter(status=ParameterStatus.PROPOSED, revision__item__code__in=codes)
    if missing := sorted(set(codes) - set(proposed.values_list("revision__item__code", flat=True))):
        raise Refusal(f"{run} has no open proposal for {name_some(missing)}.")
    proposed.update(status=ParameterStatus.HELD_BACK, note=reason)
    actor.record(run.bank, "hold back parameters", run, after={"items": sorted(codes)}, reason=reason)
