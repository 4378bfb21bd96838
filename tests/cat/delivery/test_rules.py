"""Time, retakes and release."""

import pytest
from django_q.models import Schedule

from itembank.models import Sitting
from tests.cat.delivery.programme import RIGHT, RULES, WRONG, add_exam, codes_in

SHORT = RULES + "min_items = 2\n"


@pytest.mark.parametrize(("rule", "stored", "score", "items"), [("wrong", "", 0, 6), ("unscored", None, None, 7)])
def test_a_late_answer_is_kept_and_scored_by_the_exams_rule(bank, api, wait, command, rule, stored, score, items):
    add_exam(bank, f'time_limit = {{ item_seconds = 60, unanswered = "{rule}" }}')
    late, allowed = api.start().json(), api.start("c-2", extra_time=1.5).json()
    wait(seconds=80)
    following = api.answer(late, RIGHT)[-1]
    assert (api.put(late).json(), api.put(late, WRONG).status_code) == (following, 409)
    assert (allowed["item_seconds"], api.put(allowed).status_code) == (90, 200)
    assert [Sitting.objects.get(pk=state["id"]).answers for state in (late, allowed)] == [[stored], ["B"]]
    assert api.finish(following)[-1]["result"]["items"] == items
    replayed = command("replay", late["id"])
    assert (replayed["matches"], replayed["steps"][0]["role"], replayed["steps"][0]["score"]) == (
        True,
        "timed out",
        score,
    )


@pytest.mark.parametrize(
    ("rule", "answers", "passed"), [("estimate", 4, True), ("estimate", 0, False), ("fail", 4, False)]
)
def test_a_sitting_whose_time_runs_out_is_decided_by_rule(bank, api, wait, command, rule, answers, passed):
    add_exam(bank, f'time_limit = {{ minutes = 30, rule = "{rule}" }}', rules=SHORT)
    state = api.answer(api.start().json(), *[RIGHT] * answers)[-1]
    wait(minutes=31)
    assert ("time ran out" in api.put(state).text, api.replies[-1].status_code) == (True, 409)
    result = api.read(state).json()["result"]
    assert (result["cut_short"], result["passed"], result["items"]) == ("time", passed, answers + 1)
    assert command("replay", state["id"])["matches"]


def test_the_job_expires_sittings_unless_they_have_extra_time(bank, api, wait, command):
    add_exam(bank, "time_limit = { minutes = 30 }")
    states = [api.start("plain").json(), api.start("slow", extra_time=1.5).json(), api.start("delayed").json()]
    command("add_time", "nursing", "rn-A", "--sitting", states[2]["id"], "--minutes", 20, "--reason", "Fire alarm")
    for minutes, expected in [(29, 0), (2, 1), (15, 1), (5, 1), (99, 0)]:
        wait(minutes=minutes)
        assert command("settle_sittings")["expired"] == expected
    assert {api.read(state).json()["result"]["passed"] for state in states} == {False}
    assert Schedule.objects.filter(func="cat.delivery.jobs.settle_sittings").exists()


def test_an_untimed_sitting_resumes_until_it_has_been_left_too_long(bank, api, wait, command):
    add_exam(bank)
    state = api.start().json()
    wait(hours=71)
    assert api.read(state).json() == state
    wait(hours=2)
    result = api.read(state).json()["result"]
    assert (result["cut_short"], result["theta"], result["passed"]) == ("idle", None, False)
    assert command("replay", state["id"])["matches"]


def test_retakes_wait_are_limited_and_bring_new_items(bank, api, wait, command):
    add_exam(bank, "[delivery]\nmax_attempts = 2\nwait_days = 45\nretake_after_pass = false")
    first = api.sit(body=WRONG)
    api.sit("passer")
    assert "may sit again from" in api.start().text
    wait(days=45)
    assert "already passed" in api.start("passer").text
    second = api.sit(body=WRONG)
    assert not set(codes_in(first)) & set(codes_in(second))
    assert Sitting.objects.get(pk=second[0]["id"]).attempt == 2
    assert command("replay", second[0]["id"])["matches"]
    assert "most attempts" in api.start().text
    command("void_sitting", second[0]["id"], "--reason", "A power cut")
    assert api.start().status_code == 201


def test_a_candidate_who_has_seen_the_whole_pool_still_gets_a_whole_test(bank, api):
    add_exam(bank, size=8)
    assert [api.sit()[-1]["result"]["items"] for _ in range(3)] == [6, 6, 6]


def test_a_result_is_provisional_until_a_person_releases_it_and_a_hold_withholds_it(bank, api, command):
    add_exam(bank)
    *_, last, plain = api.sit()
    held = api.sit("suspect")[-1]
    command("hold_sitting", held["id"], "--reason", "Seen with a phone")
    assert plain["result"]["provisional"]
    assert command("release_results", "nursing", "rn-A") == {"released": 1}
    assert not api.read(plain).json()["result"]["provisional"]
    assert api.put(last).json() == plain
    assert api.read(held).json() == held | {"status": "held", "result": None}
    assert [api.read(held, "/report").status_code, api.start("suspect").status_code] == [409, 409]
    assert not any("phone" in reply.text for reply in api.replies)
    command("lift_hold", held["id"], "--reason", "It was a calculator")
    assert api.read(held).json() == held


def test_a_held_open_sitting_stops_its_clock_and_a_voided_one_never_goes_on(bank, api, wait, command):
    add_exam(bank, "time_limit = { minutes = 30 }")
    state = api.start().json()
    command("hold_sitting", state["id"], "--reason", "Checking identity")
    wait(hours=2)
    assert (api.put(state).status_code, api.start().status_code) == (409, 409)
    command("lift_hold", state["id"], "--reason", "Confirmed")
    state = api.answer(state, RIGHT)[-1]
    command("void_sitting", state["id"], "--reason", "An impostor")
    assert (api.put(state).status_code, api.read(state).json()["status"]) == (409, "voided")


def test_a_rule_releases_results_after_a_wait_and_may_hide_them_until_then(bank, api, wait, command):
    add_exam(bank, '[delivery]\nrelease = "automatic"\nrelease_after_hours = 48\nshow_provisional = false')
    end = api.sit()[-1]
    assert (end["status"], end["result"], api.read(end, "/report").status_code) == ("finished", None, 409)
    assert command("settle_sittings")["released"] == 0
    wait(hours=49)
    assert command("settle_sittings")["released"] == 1
    assert api.read(end).json()["result"]["passed"]


def test_the_report_places_each_area_below_near_or_above(bank, api, command, tmp_path):
    add_exam(bank, rules=RULES.replace("6", "24"))
    bank.content_codes.filter(code="care").update(name="Care <of> patients")
    area, difficulty = dict(bank.items.values_list("code", "content__code")), lambda code: int(code[1:])

    def standings(candidate, knows):
        state = api.start(candidate).json()
        while state["item"]:
            state = api.put(state, RIGHT if knows(state["item"]["code"]) else WRONG).json()
        return state, [each["standing"] for each in api.read(state, "/report").json()["areas"]]

    assert standings("uneven", lambda code: area[code] == "care")[1] == ["above", "below"]
    state, found = standings("borderline", lambda code: difficulty(code) <= 12)
    assert found == ["near", "near"]
    command("candidate_report", state["id"], tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page == api.read(state, "/report").json()["html"]
    assert ("Care &lt;of&gt; patients" in page, "provisional" in page) == (True, True)
