"""An exam and a form that can be sat, and a delivery system's side of the API."""

import numpy as np
from django.test import Client

from cat.delivery.form_rules import FormRules
from cat.delivery.openings import open_form
from cat.engine import Rules
from cat.pools.actions import create_exam, freeze_pool
from itembank.actions.item_sets import freeze
from itembank.actors import OPERATOR
from itembank.api.tokens import create_token
from itembank.models import Pool
from tests.factories import add_items, add_parameters, binary_items

RULES = """
cut = 0.1
max_items = 6
estimator = "eap"
randomesque = 3
content = { care = 0.5, safety = 0.5 }
"""
WORDING = {
    "item_type": "single-choice",
    "stem": "Which comes *first*? <script>alert(1)</script>",
    "options": [{"id": letter, "text": f"Step {letter}", "rationale": "hidden-reason"} for letter in "ABC"],
    "key": {"correct": ["B"]},
    "max_score": 1,
    "rationale": "hidden-reason",
}
RIGHT, WRONG = {"response": ["B"]}, {"response": ["A"]}


def add_stock(bank, count, prefix, wording):
    items, content = binary_items(np.linspace(-2, 2, count), a=1.5, prefix=prefix), ["care", "safety"] * (count // 2)
    add_items(bank, items.codes, content=content, **wording)
    add_parameters(bank, items, content=content)
    return list(items.codes)


def add_exam(bank, more_rules="", *, code="rn", rules=RULES, wording=WORDING, pretest=0, size=24):
    exam = create_exam(OPERATOR, bank, code, Rules.from_toml(rules + more_rules))[0].exam
    new = list(add_items(bank, [f"P{number:04}" for number in range(pretest)], **wording))
    pool = freeze_pool(OPERATOR, exam, "A", add_stock(bank, size, "A", wording), pretest=new)
    Pool.objects.filter(pk=pool.pk).update(is_active=True)
    return exam


def add_form(bank, rules="", *, wording=WORDING):
    """F0001 to F0006, with the pretest item N third, open in the administration spring."""
    codes = add_stock(bank, 6, "F", wording)
    add_items(bank, ["N"], **wording)
    form = bank.forms.create(code="one")
    freeze(OPERATOR, form, {code: "pretest" if code == "N" else "scored" for code in [*codes[:2], "N", *codes[2:]]})
    bank.standards.create(cut=0.1, effective_from="2020-01-01")
    open_form(OPERATOR, form, "spring", FormRules.from_toml(rules))
    return form


class DeliverySystem:
    """Keeps every reply that it gets."""

    def __init__(self, bank):
        self.secret = create_token(OPERATOR, bank, ["deliver"])[1]
        self.replies = []

    def send(self, method, path, body=None):
        client = Client(headers={"Authorization": f"Bearer {self.secret}"})
        self.replies.append(getattr(client, method)(f"/api/v1/{path}/", body, content_type="application/json"))
        return self.replies[-1]

    def start(self, candidate="c-1", of="exams/rn", **more):
        return self.send("post", f"{of}/sittings", {"candidate": candidate, **more})

    def put(self, state, body=RIGHT, position=None):
        position = state["position"] if position is None else position
        return self.send("put", f"sittings/{state['id']}/answers/{position}", body)

    def read(self, state, part=""):
        return self.send("get", f"sittings/{state['id']}{part}")

    def answer(self, state, *bodies):
        """The states from this one on."""
        states = [state]
        for body in bodies:
            reply = self.put(states[-1], body)
            assert reply.status_code == 200, reply.text
            states.append(reply.json())
        return states

    def finish(self, state, body=RIGHT):
        states = [state]
        while states[-1]["item"]:
            states.append(self.answer(states[-1], body)[-1])
        return states

    def sit(self, candidate="c-1", body=RIGHT, **more):
        return self.finish(self.start(candidate, **more).json(), body)


def codes_in(states):
    return [state["item"]["code"] for state in states if state["item"]]
