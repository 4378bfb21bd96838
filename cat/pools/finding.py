from itembank.actors import Actor
from itembank.errors import Refusal
from itembank.models import Bank, Pool


def find_pool(actor: Actor, bank: Bank, exam_code: str, code: str | None) -> Pool:
    """A frozen pool of the exam. With no code it is the active one, or else the newest."""
    exam = actor.find(bank.exams.all(), code=exam_code)
    frozen = exam.pools.exclude(frozen_at=None).select_related("exam__bank")
    pool = actor.find(frozen, code=code) if code else frozen.order_by("is_active", "pk").last()
    if pool is None:
        raise Refusal(f"{exam} has no pools yet. Import or assemble one first.")
    return pool
