"""From an administration's flags to a corrected key, through the site."""

from django.urls import reverse

from itembank.actions.banks import create_bank
from itembank.actors import OPERATOR
from itembank.admin.pages import page_url
from itembank.models import Role, RunStatus
from itembank.runs.lifecycle import run_now


def test_a_psychometrician_analyses_decides_and_corrects_a_key(bank, sat12, client, member, command):
    client.force_login(member(bank, Role.PSYCHOMETRICIAN).user)
    assert "not been analysed yet" in client.get(page_url(sat12)).text
    start = reverse("admin:start_run", args=[bank.code, "item_analysis"])
    assert "reference value" in client.post(start, {"administration": "spring", "group": "country"}).text
    client.post(start, {"administration": "spring", "against": "rasch"})
    run = run_now(OPERATOR, bank, "item_analysis", bank.runs.get().settings)
    item = bank.items.get(code="S32")
    correct = reverse("admin:correct_key", args=[item.live_id])
    decide = reverse("admin:decide_item", args=[item.live.statistics.get().pk])
    for row, words in [
        (sat12, ["option C behaves like the key", f"{page_url(item)}?analysis={run.pk}"]),
        (run, ["Scree plot", "this analysis alone (rasch)"]),
        (item, ["Answers by ability", "Standardised residuals", f"{correct}?keys=C", decide]),
    ]:
        text = client.get(page_url(row)).text
        assert [each for each in words if each not in text] == []

    assert "nothing to hold back" in client.post(decide, {"decision": "hold-back", "reason": "Flat"}).text
    assert "Sent to review" in client.post(decide, {"decision": "review", "reason": "Is it C?"}, follow=True).text
    correction = {"remedy": "rekey", "keys": "C", "reason": "The manual is wrong", "rerun": "on"}
    assert "corrected since this analysis, to: C" in client.post(correct, correction, follow=True).text
    assert "S32 was corrected after this analysis" in client.get(page_url(sat12)).text
    assert bank.runs.latest("pk").status == RunStatus.QUEUED

    hold = reverse("admin:hold_back", args=[command("calibrate", bank, "spring", "--model", "rasch")["run"]])
    assert "no open proposal for S99" in client.post(hold, {"items": "S12\nS99", "reason": "Flat"}).text
    assert "2 items are held back" in client.post(hold, {"items": "S12\r\n S09", "reason": "Flat"}, follow=True).text

    client.force_login(member(bank, Role.TEST_DEVELOPER).user)
    assert [client.post(url, correction).status_code for url in (correct, decide, hold)] == [403] * 3
    client.force_login(member(create_bank(OPERATOR, "other"), Role.MANAGER).user)
    assert [client.post(url, correction).status_code for url in (correct, decide, hold)] == [404] * 3
