import numpy as np
import pytest

from analysis import irt
from benchmarks.planted import adaptive, fixed_form


def analyse_unmarked(planted):
    return irt.analyse_items(planted.scores, codes=planted.codes, scored=planted.scored, items=planted.known)


def test_adaptive_sittings_are_recognised_when_nobody_marked_them():
    found = analyse_unmarked(adaptive(np.random.default_rng(0), 1500, "rasch", faults=0))
    assert any("not marked as adaptive" in warning for warning in found.warnings)


@pytest.mark.parametrize("booklets", [1, 6])
def test_forms_and_booklets_are_not_taken_for_adaptive_tests(booklets):
    found = analyse_unmarked(fixed_form(np.random.default_rng(0), 1500, 36, faults=0, booklets=booklets))
    assert not any("adaptive" in warning for warning in found.warnings)
