"""Small banks, built without files."""

import numpy as np

from analysis import irt
from analysis.loading.parameters import new_version
from itembank.actions.parameters import make_current
from itembank.actors import OPERATOR
from itembank.models import Candidate, Item, ItemStatus, ParameterVersion, Revision, RunStatus, Sitting


def add_items(bank, codes, *, content=None, **revision_fields):
    """Approved items, by code. `content` has a content code for each; codes that the bank has are reused."""
    items = {item.code: item for item in bank.items.filter(code__in=codes).select_related("live")}
    areas = {code: bank.content_codes.get_or_create(code=code)[0] for code in sorted(set(content or ()))}
    new = Item.objects.bulk_create(
        Item(bank=bank, code=code, status=ItemStatus.APPROVED, content=areas.get(area))
        for code, area in zip(codes, content or [None] * len(codes), strict=True)
        if code not in items
    )
    for revision in Revision.objects.bulk_create(Revision(item=item, **revision_fields) for item in new):
        revision.item.live = revision.item.latest = revision
    Item.objects.bulk_update(new, ["live", "latest"])
    items |= {item.code: item for item in new}
    return {code: items[code] for code in codes}


def add_parameters(bank, items, *, content=None):
    """Items with these `irt.Items` as their approved parameters. Returns the run."""
    stored = add_items(bank, items.codes, content=content)
    run = bank.runs.create(kind="parameter_import", status=RunStatus.DONE)
    ParameterVersion.objects.bulk_create(new_version(run, stored[item.code].live_id, item) for item in items)
    make_current(OPERATOR, run)
    return run


def add_administration(bank, code, item_codes, answers, *, pretest=(), attributes=None, candidates=None, **fields):
    """Sittings from rows of raw answers, in which -1 is an item not presented."""
    items = add_items(bank, item_codes)
    administration = bank.administrations.create(code=code, **fields)
    rows = answers.tolist() if isinstance(answers, np.ndarray) else answers
    candidates = candidates or Candidate.objects.bulk_create(
        Candidate(bank=bank, code=f"{code}-{row}", attributes=attributes[row] if attributes else {})
        for row in range(len(rows))
    )

    def sitting(candidate, row):
        given = [(item, answer) for item, answer in zip(item_codes, row, strict=True) if answer != -1]
        return Sitting(
            administration=administration,
            candidate=candidate,
            revisions=[items[item].live_id for item, _ in given],
            answers=[answer for _, answer in given],
            pretest_positions=[position for position, (item, _) in enumerate(given) if item in pretest],
        )

    Sitting.objects.bulk_create(map(sitting, candidates, rows, strict=True))
    return administration


def binary_items(b, a=None, c=None, prefix="I"):
    model = "3pl" if c is not None else "2pl" if a is not None else "rasch"
    values = np.broadcast_arrays(1.0 if a is None else a, b, 0.0 if c is None else c)
    return irt.Items(
        irt.Item(f"{prefix}{number:04}", model, dict(zip("abc", map(float, row), strict=True)))
        for number, row in enumerate(zip(*values, strict=True), 1)
    )
