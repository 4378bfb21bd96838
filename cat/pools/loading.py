"""A stored pool as the engine's, and the hash of everything that a study of it depends on."""

from dataclasses import dataclass

from analysis.loading.parameters import load_frozen
from cat import engine
from cat.engine.rules import Rules
from itembank.errors import Refusal
from itembank.item_types.marking import rules_in_force
from itembank.models import ItemRole, Pool, Remedy
from itembank.plain import content_hash


@dataclass(frozen=True)
class Standing:
    """A frozen pool today.

    `areas` has the content area of each scored item that can still be given, by code. `withdrawn` are the others:
    blocked, or taken out of scoring by a scoring rule. `evidence_hash` changes just when a study's evidence goes stale.
    """

    areas: dict[str, str]
    withdrawn: list[str]
    evidence_hash: str


def pool_standing(pool: Pool, rules: Rules) -> Standing:
    scoring_rules = rules_in_force(pool.exam.bank)
    item = (f"revision__{name}" for name in ("item__code", "item__blocked_reason", "item", "generation"))
    entries = pool.entries.exclude(role=ItemRole.PRETEST).order_by("revision")
    areas, withdrawn, evidence = {}, [], []
    for code, blocked, item_id, generation, path, version in entries.values_list(*item, "content_path", "parameters"):
        rule = scoring_rules.get((item_id, generation))
        if blocked or (rule and rule.remedy in (Remedy.DROP, Remedy.CREDIT_ALL)):
            withdrawn.append(code)
        else:
            areas[code] = content_area(path, rules)
            evidence.append((version, areas[code], rule and rule.pk))
    return Standing(areas, withdrawn, content_hash(rules, evidence))


def content_area(path: list[str], rules: Rules) -> str:
    """The deepest code on an item's content path that has a share in the rules, or else the top one."""
    return next((code for code in reversed(path) if code in rules.content), path[0] if path else "")


def load_pool(pool: Pool, rules: Rules, standing: Standing) -> "engine.Pool":
    if not standing.areas:
        raise Refusal(f"Every scored item of the pool {pool} is blocked or dropped.")
    return engine.Pool(load_frozen(pool).items.select(standing.areas), rules, list(standing.areas.values()))
