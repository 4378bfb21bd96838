import pytest

from itembank.actions.banks import create_bank, set_thresholds
from itembank.actors import OPERATOR, Permission
from itembank.errors import Forbidden, Refusal
from itembank.models import Bank, Revision, Role
from tests import factories


def test_a_role_holds_in_its_own_bank_alone(bank, member):
    other = create_bank(OPERATOR, "other")
    own = factories.add_items(bank, ["A"])["A"]
    factories.add_items(other, ["B"])
    manager = member(bank, Role.MANAGER)
    assert list(manager.restrict(Revision.objects.all())) == [own.live]
    with pytest.raises(Forbidden):
        set_thresholds(manager, other, {"min_p": 0.1})
    with pytest.raises(Refusal, match="There is no bank 'other'"):
        manager.find(Bank.objects.all(), code="other")


def test_an_auditor_reads_and_changes_nothing(bank, member):
    auditor = member(bank, Role.AUDITOR)
    assert all(auditor.can(permission, bank) == permission.name.startswith("VIEW") for permission in Permission)


def test_a_deactivated_person_may_do_nothing(bank, member):
    manager = member(bank, Role.MANAGER)
    manager.user.is_active = False
    manager.user.save()
    assert not manager.can(Permission.VIEW, bank)


def test_a_change_is_audited_with_before_and_after(bank, member):
    manager = member(bank, Role.MANAGER)
    set_thresholds(manager, bank, {"min_p": 0.1})
    event = bank.audit_events.latest("pk")
    assert (event.actor, event.before, event.after) == (manager.name, {}, {"min_p": 0.1})


@pytest.mark.parametrize("code", ["nursing", "", "two words", "x" * 101])
def test_a_bank_needs_a_valid_code_of_its_own(bank, code):
    with pytest.raises(Refusal):
        create_bank(OPERATOR, code)
    assert Bank.objects.count() == 1
