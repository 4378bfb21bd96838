"""A stored pool as the engine's, and the hash of everything that a study of it depends on."""

from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from django.db.models import OuterRef, Q, QuerySet, Subquery

from analysis.loading.parameters import load_frozen
from cat import engine
from cat.engine.rules import Rules
from itembank.errors import Refusal
from itembank.models import Form, ItemRole, Pool, Remedy, ScoringRule
from itembank.models.exposure import ExposureParameters
from itembank.models.pools import PoolCatalogue
from itembank.plain import content_hash

_POOLS_KEPT = 8
_VOIDING = (Remedy.DROP, Remedy.CREDIT_ALL)


@dataclass(frozen=True)
class Standing:
    """A frozen pool today, under some rules.

    `withdrawn` items are blocked, or taken out of scoring by a scoring rule. `exposure_id` is the version of exposure
    parameters in force. `evidence_hash` changes just when a study's evidence goes stale.
    """

    withdrawn: list[str]
    exposure_id: int | None
    evidence_hash: str


def pool_standing(pool: Pool, rules: Rules) -> Standing:
    withdrawn, exposure_id = withdrawn_items(pool), exposure_in_force(pool, rules)
    in_use = pool.entries.exclude(role=ItemRole.PRETEST).exclude(revision__item__code__in=withdrawn)
    evidence = in_use.order_by("revision").values_list(
        "parameters", "content_path", Subquery(_rules().values("pk")[:1])
    )
    ties = PoolCatalogue.objects.filter(pool=pool).values_list("pk", flat=True).first()
    studied = rules.model_dump(exclude={"delivery", "pretest", "time_limit"})
    return Standing(withdrawn, exposure_id, content_hash(studied, list(evidence), ties, exposure_id))


def withdrawn_items(item_set: Pool | Form) -> list[str]:
    """The codes of the items that cannot be given today, in one query."""
    entries = item_set.entries.alias(remedy=Subquery(_rules().values("remedy")[:1]))
    withdrawn = entries.filter(~Q(revision__item__blocked_reason="") | Q(remedy__in=_VOIDING))
    return list(withdrawn.values_list("revision__item__code", flat=True))


def _rules() -> QuerySet[ScoringRule]:
    """The scoring rules of an entry's item, the one in force first."""
    lineage = {"revision__item": OuterRef("revision__item"), "revision__generation": OuterRef("revision__generation")}
    return ScoringRule.objects.filter(**lineage).order_by("-pk")


def exposure_in_force(pool: Pool, rules: Rules) -> int | None:
    """The id of the pool's latest exposure parameters that were found for the rules' rate and bands."""
    if rules.exposure is None:
        return None
    wanted, versions = rules.exposure.model_dump(mode="json"), pool.exposure_versions.order_by("-number")
    return next((pk for pk, control in versions.values_list("pk", "control") if control == wanted), None)


def content_area(path: list[str], rules: Rules) -> str:
    """The deepest code on an item's content path that has a share in the rules, or else the top one."""
    return next((code for code in reversed(path) if code in rules.content), path[0] if path else "")


def packed_pool(pool: Pool, rules: Rules, exposure_id: int | None) -> engine.Pool:
    """All of a pool's items as they were frozen. None of it can change, so the process keeps the latest few."""
    if rules.exposure and exposure_id is None:
        raise Refusal(
            f"The rules of {pool.exam} control exposure, and the pool {pool} has no parameters for them yet. "
            f"Find and approve them: `itembank find_exposure {pool.exam} {pool} --approve`, or on the pool's page."
        )
    return _packed(pool, pool.frozen_at, rules.model_dump_json(), exposure_id)


def load_pool(pool: Pool, rules: Rules, standing: Standing) -> engine.Pool:
    """The pool as a new sitting would meet it."""
    return _without_withdrawn(pool, packed_pool(pool, rules, standing.exposure_id), standing)


def load_uncontrolled(pool: Pool, rules: Rules, standing: Standing) -> engine.Pool:
    """The same with no exposure parameters, for finding them."""
    return _without_withdrawn(pool, _packed(pool, pool.frozen_at, rules.model_dump_json(), None), standing)


def _without_withdrawn(pool: Pool, packed: engine.Pool, standing: Standing) -> engine.Pool:
    left = packed.without(standing.withdrawn)
    if standing.withdrawn and not left.in_use.any():
        raise Refusal(f"Every scored item of the pool {pool} is blocked or dropped.")
    return left


# The time of freezing tells a pool from one that had its id before the database was restored.
@lru_cache(maxsize=_POOLS_KEPT)
def _packed(pool: Pool, frozen_at: datetime | None, rules_json: str, exposure_id: int | None) -> engine.Pool:
    rules, items = Rules.model_validate_json(rules_json), load_frozen(pool).items
    paths = dict(pool.entries.values_list("revision__item__code", "content_path"))
    records, enemies = PoolCatalogue.objects.filter(pool=pool).values_list("records", "enemies").first() or ([], [])
    try:
        return engine.Pool(
            items,
            rules,
            [content_area(paths[code], rules) for code in items.codes],
            attributes=[{name: tuple(v) if isinstance(v, list) else v for name, v in row.items()} for row in records],
            enemies=enemies,
            pretest=paths.keys() - items.positions.keys(),
            admission=ExposureParameters.objects.get(pk=exposure_id).admission if exposure_id else None,
        )
    except Refusal as refusal:
        raise Refusal(f"The pool {pool} does not suit the rules of {pool.exam}. {refusal.message}") from None
