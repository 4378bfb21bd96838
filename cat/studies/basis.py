"""What every study of one pool starts from."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from cat import engine
from cat.comparability.assumptions import population_weights
from cat.engine.rules import Rules
from cat.pools.finding import find_pool
from cat.pools.loading import Standing, load_pool, load_uncontrolled, pool_standing
from cat.pools.rules import exam_rules
from cat.studies.settings import PoolSettings
from itembank.models import Pool
from itembank.plain import content_hash
from itembank.runs.kinds import Job, Outcome, Runner, Scope


@dataclass(frozen=True)
class Basis:
    pool: Pool
    rules: Rules
    standing: Standing

    @classmethod
    def of(cls, job: Job[Any]) -> Basis:
        pool = find_pool(job.actor, job.bank, job.settings.exam, job.settings.pool)
        rules = exam_rules(pool.exam)
        return cls(pool, rules, pool_standing(pool, rules))

    @cached_property
    def weights(self) -> engine.Weights:
        return population_weights(self.pool.exam, self.rules)[0]

    def packed(self) -> engine.Pool:
        return load_pool(self.pool, self.rules, self.standing)

    def uncontrolled(self) -> engine.Pool:
        return load_uncontrolled(self.pool, self.rules, self.standing)

    def options(self, job: Job[Any]) -> dict[str, Any]:
        """The arguments that the engine's studies share."""
        shared = job.settings.model_dump(include={"seed", "replications", "simulees"})
        return shared | {"weights": self.weights, "progress": job.progress}

    def outcome(self, found: dict[str, Any], *other_inputs: Any, warnings: list[str] | None = None) -> Outcome:
        evidence = self.standing.evidence_hash
        result = found | {"pool": self.pool.code, "rules": self.rules, "evidence_hash": evidence}
        return Outcome(result, content_hash(evidence, self.weights.empirical, *other_inputs), warnings or [])


class PoolRunner[Settings: PoolSettings](Runner[Settings]):
    def scope(self, job: Job[Settings]) -> Scope:
        basis = Basis.of(job)
        about = filter(None, [f"{basis.pool.exam}: {basis.pool}", self.check(job, basis)])
        return Scope(", ".join(about), exam=basis.pool.exam)

    def check(self, job: Job[Settings], basis: Basis) -> str:
        """Refuse what can be refused quickly, and return any words that tell this run from others of the pool."""
        return ""
