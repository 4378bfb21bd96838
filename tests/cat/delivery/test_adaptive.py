import numpy as np
import pytest

from analysis.loading.responses import load_responses
from cat import engine
from cat.delivery.starting import start_sitting
from cat.pools.loading import load_pool, pool_standing
from cat.pools.rules import exam_rules
from itembank.actions.banks import create_bank
from itembank.actors import OPERATOR
from itembank.api.actors import TokenActor
from itembank.errors import Forbidden
from itembank.models import Pool, Sitting
from tests.cat.delivery.programme import RIGHT, WRONG, DeliverySystem, add_exam, codes_in


def test_simulees_get_the_same_items_and_results_as_in_the_simulator(bank, api):
    rules = """
        cut = 0.1
        min_items = 3
        max_items = 8
        randomesque = 3
        stop = { rule = "confidence", z = 1.0 }
        content = { care = 0.5, safety = 0.5 }
    """
    exam = add_exam(bank, rules=rules, wording={})
    stored, rules = exam.pools.get(), exam_rules(exam)
    pool = load_pool(stored, rules, pool_standing(stored, rules))
    simulated = engine.simulate(pool, np.linspace(-2, 2, 12), seed=7, paths=True).tests
    for examinee, length in enumerate(simulated.length):
        start_sitting(OPERATOR, exam, f"s-{examinee}", seed=7, examinee=examinee)
        scores = simulated.scores[examinee, :length].tolist()
        states = api.answer(api.start(f"s-{examinee}").json(), *({"score": score} for score in scores))
        assert codes_in(states) == [pool.items.codes[item] for item in simulated.items[examinee, :length]]
        result = states[-1]["result"]
        expected = simulated.theta[examinee], simulated.se[examinee], simulated.passed[examinee], length
        assert (result["theta"], result["se"], result["passed"], result["items"]) == expected
    assert len(set(simulated.length)) > 1


def test_repeats_change_nothing_and_other_answers_are_conflicts(bank, api):
    add_exam(bank)
    first = api.start()
    again = api.start()
    assert (first.status_code, again.status_code, again.json()) == (201, 200, first.json())
    states = api.answer(first.json(), RIGHT, WRONG)
    assert api.read(states[0]).json() == api.start().json() == states[2]
    assert [api.put(states[0], WRONG).status_code, api.put(states[0], position=4).status_code] == [409, 409]
    assert api.put(states[0], position=0).status_code == 409
    states += api.finish(states[2])[1:]
    row = list(Sitting.objects.values())
    bodies = [RIGHT, WRONG, *[RIGHT] * 4]
    assert [api.put(state, body).json() for state, body in zip(states, bodies, strict=False)] == states[1:]
    assert api.read(states[0]).json() == states[-1]
    assert api.put(states[0], position=7).status_code == 409
    assert list(Sitting.objects.values()) == row
    assert Sitting.objects.get().results.count() == 1


@pytest.mark.parametrize(
    ("wording", "refused"),
    [
        (
            None,
            [{"score": 1}, {"response": ["Z"]}, {"response": [["B"]]}, {"response": None}, {}, RIGHT | {"score": 1}],
        ),
        ({}, [RIGHT, {"score": 2}, {"score": -1}, {"score": True}, {"score": 0.5}, {"score": "1"}]),
    ],
)
def test_an_impossible_answer_is_refused_and_an_empty_one_is_an_omission(bank, api, wording, refused):
    add_exam(bank, **({} if wording is None else {"wording": wording}))
    state = api.start().json()
    assert {api.put(state, body).status_code for body in refused} == {400}
    api.answer(state, {"response": []})
    assert Sitting.objects.get().answers == [""]


def test_a_sitting_keeps_its_pool_and_a_new_one_needs_an_active_pool(bank, api):
    add_exam(bank)
    state = api.start().json()
    Pool.objects.update(is_active=False)
    assert api.start("c-2").status_code == 409
    assert api.finish(api.start().json())[-1]["id"] == state["id"]
    assert bank.candidates.count() == 1


def test_a_blocked_item_stops_at_once_and_one_on_screen_is_not_scored(bank, api, command):
    exam = add_exam(bank)
    start_sitting(OPERATOR, exam, "twin", seed=1)
    usual = codes_in(api.sit("twin"))
    start_sitting(OPERATOR, exam, "c-1", seed=1)
    state = api.answer(api.start().json(), RIGHT)[-1]
    bank.items.filter(code__in=usual[1:4]).update(blocked_reason="Leaked")
    states = api.finish(api.answer(state, WRONG)[-1])
    assert not set(codes_in(states)) & set(usual[1:4])
    assert states[-1]["result"]["items"] == 7
    bank.items.update(blocked_reason="")
    replayed = command("replay", state["id"])
    assert replayed["matches"]
    first, second = replayed["steps"][:2]
    assert (second["role"], second["score"], second["theta"]) == ("blocked", None, first["theta"])


def test_no_reply_tells_a_key_a_parameter_or_a_pretest_item(bank, api):
    add_exam(bank, "pretest = { positions = [2] }", pretest=2)
    states = api.sit()
    api.read(states[0], "/report")
    api.put(states[0], WRONG)
    assert codes_in(states)[1].startswith("P")
    assert Sitting.objects.get().pretest_positions == [1]
    assert states[-1]["result"]["items"] == 7
    alike = [state | {"position": 0, "item": state["item"] | {"code": ""}} for state in states[:-1]]
    assert all(state == alike[0] for state in alike)
    assert set(alike[0]["item"]) <= {
        "code",
        "held_elsewhere",
        "type",
        "html",
        "stimulus",
        "stem",
        "instruction",
        "options",
    }
    secrets = ["hidden-reason", "correct", "pretest", "<script", Sitting.objects.get().start["seed"]]
    assert not [secret for reply in api.replies for secret in secrets if secret in reply.text]


def test_another_banks_token_finds_nothing_and_no_token_chooses_a_seed(bank, api):
    exam = add_exam(bank)
    state, stranger = api.start().json(), DeliverySystem(create_bank(OPERATOR, "other"))
    ending = stranger.send("post", f"sittings/{state['id']}/end")
    replies = [stranger.start(), stranger.read(state), stranger.put(state), stranger.read(state, "/report"), ending]
    assert {reply.status_code for reply in replies} == {404}
    with pytest.raises(Forbidden, match="seed"):
        start_sitting(TokenActor.with_scopes(1, bank.pk, ["deliver"]), exam, "c-2", seed=1)


def test_analyses_read_live_sittings_once_they_end(bank, api, command, tmp_path):
    add_exam(bank, "pretest = { positions = [2] }", pretest=2)
    api.sit("strong", attributes={"school": "north"})
    api.sit("weak", WRONG)
    api.start("still sitting")
    responses = load_responses([bank.administrations.get(code="rn-A")], with_times=True)
    assert responses.presented.values.tolist() == [1] * 7 + [0] * 7
    assert (responses.is_adaptive, responses.pretest.sum(), responses.attribute("school")) == (True, 2, ["north", ""])
    assert np.isfinite(responses.seconds).all()
    command("export_scores", "nursing", "rn-A", tmp_path / "scores.csv")
    assert [",pass," in line for line in (tmp_path / "scores.csv").read_text().splitlines()[1:]] == [True, False]
