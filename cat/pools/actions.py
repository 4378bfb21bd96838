"""Creating exams and freezing their pools."""

from collections.abc import Iterable, Mapping

from django.db import transaction
from django.utils import timezone

from analysis.forms.stock import item_records
from analysis.loading.parameters import load_frozen
from cat.engine.limits import check_items
from cat.engine.rules import Rules
from itembank.actions.banks import lock
from itembank.actions.item_sets import freeze
from itembank.actors import Actor, Permission
from itembank.errors import Refusal
from itembank.models import Bank, Exam, ExamRules, ItemRole, Pool, Run
from itembank.models.pools import PoolCatalogue
from itembank.validation import check_fields


@transaction.atomic
def create_exam(actor: Actor, bank: Bank, code: str, rules: Rules) -> tuple[ExamRules, bool]:
    """Create the exam, or add a version of its rules if they have changed. Returns the version, and whether it is new.

    A cut that differs from the last version's becomes the exam's passing standard from today.
    """
    actor.require(Permission.ASSEMBLE, bank)
    check_fields(Exam(code=code), "code")
    lock(bank)
    exam, is_new = Exam.objects.get_or_create(code=code, defaults={"bank": bank})
    if exam.bank_id != bank.pk:
        raise Refusal(f"The exam code {code!r} is in use in another bank.")
    last = None if is_new else exam.current_rules()
    if last and Rules.from_mapping(last.rules) == rules:
        return last, False
    if last is None or last.rules["cut"] != rules.cut:
        if last:
            actor.require(Permission.APPROVE, bank)
        bank.standards.create(exam=exam, cut=rules.cut, effective_from=timezone.localdate())
    version = exam.rule_versions.create(number=last.number + 1 if last else 1, rules=rules.model_dump(mode="json"))
    action = "change exam rules" if last else "create exam"
    actor.record(bank, action, exam, before=last.rules if last else None, after=version.rules)
    return version, True


@transaction.atomic
def freeze_pool(
    actor: Actor,
    exam: Exam,
    name: str,
    items: Iterable[str],
    *,
    pretest: Iterable[str] = (),
    run: Run | None = None,
    reason: str = "",
) -> Pool:
    """Store a new pool of these item codes, frozen with their live revisions, current parameters, classifications,
    stimuli and enemies.

    `run` is the assembly that chose them. `reason` allows parameters that come from too few responses.
    """
    actor.require(Permission.ASSEMBLE, exam.bank)
    lock(exam.bank)
    pool = Pool(exam=exam, code=name, run=run)
    check_fields(pool, "code")
    if exam.pools.filter(code=name).exists():
        raise Refusal(f"{exam} already has a pool {name!r}, and a frozen pool cannot change. Choose another name.")
    pool.save()
    roles = dict.fromkeys(items, ItemRole.SCORED) | dict.fromkeys(pretest, ItemRole.PRETEST)
    freeze(actor, pool, roles, reason=reason)
    check_items(load_frozen(pool).items)
    records, enemies = item_records(exam.bank, list(roles))
    PoolCatalogue.objects.create(pool=pool, records=list(records.values()), enemies=enemies)
    return pool


@transaction.atomic
def import_pool(
    actor: Actor, exam: Exam, name: str, roles: Mapping[str, str], *, reason: str = ""
) -> tuple[Pool, bool]:
    """Freeze a pool, unless the exam already has just this one. Returns it, and whether it is new."""
    actor.require(Permission.ASSEMBLE, exam.bank)
    lock(exam.bank)
    pool = exam.pools.filter(code=name).first()
    if pool and dict(pool.entries.values_list("revision__item__code", "role")) == roles:
        return pool, False
    pretest = [code for code, role in roles.items() if role == ItemRole.PRETEST]
    return freeze_pool(actor, exam, name, roles, pretest=pretest, reason=reason), True
