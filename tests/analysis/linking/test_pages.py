import pytest
from django.urls import reverse

from analysis.linking.forms import LinkApprovalForm
from itembank.actors import OPERATOR
from itembank.admin.pages import page_url
from itembank.models import Run
from itembank.runs.lifecycle import run_now
from tests.analysis.linking.programme import RASCH, administer, calibrate, part


def addresses(run):
    return {
        "anchors": reverse("admin:anchors", args=[run.pk]),
        "preview": reverse("admin:anchors_preview", args=[run.pk]),
        "relink": reverse("admin:relink", args=[run.pk]),
        "designs": reverse("admin:link_designs", args=[run.administrations.get().pk]),
        "history": reverse("admin:scale_history", args=[run.bank_id]),
    }


@pytest.mark.parametrize(
    ("role", "expected"), [("psychometrician", {}), ("auditor", {"relink": 403}), ("writer", None)]
)
def test_pages_follow_the_roles(drifted, client, member, role, expected):
    client.force_login(member(drifted.bank, role).user)
    for name, url in addresses(drifted).items():
        assert client.get(url).status_code == (404 if expected is None else expected.get(name, 200)), name
    client.post(addresses(drifted)["anchors"], {"method": "mean-mean", "cut": 0, "reason": "Fine as it is"})
    assert drifted.children.exists() == (role == "psychometrician")


def test_a_choice_with_no_reason_or_no_anchors_is_not_saved(drifted, client, member):
    client.force_login(member(drifted.bank, "manager").user)
    url, choice = addresses(drifted)["anchors"], {"method": "mean-mean", "cut": 0, "exclude": RASCH.codes[:20]}
    assert "This field is required" in client.post(url, choice).text
    assert "nothing to link through" in client.post(url, {**choice, "reason": "All of them"}).text
    assert not drifted.children.exists()


def test_a_calibration_is_linked_again_from_its_page(drifted, client, member):
    client.force_login(member(drifted.bank, "manager").user)
    client.post(addresses(drifted)["relink"], {"method": "haebara", "common_items": "keep"})
    assert drifted.children.get().result["link"]["method"] == "haebara"


def test_an_item_shows_its_drift_and_a_version_its_chain(drifted, client, member):
    client.force_login(member(drifted.bank, "auditor").user)
    run_now(OPERATOR, drifted.bank, "drift", {})
    assert "Flagged: act" in client.get(page_url(drifted.bank.items.get(code="I0003"))).text
    chain = client.get(page_url(drifted.parameter_versions.last())).text
    assert chain.index("defines the scale") < chain.index("mean-mean")


def test_ticking_anchors_redraws_the_link_and_the_choice_is_recorded(page, drifted):
    page.goto(addresses(drifted)["anchors"])
    page.get_by_role("checkbox", name="Drop I0003").check()
    page.get_by_text("Flagged, and still in the link: I0007.").wait_for()
    intercept = page.get_by_role("row", name="Ticked").get_by_role("cell").nth(3).inner_text()
    page.get_by_label("Reason for the choice").fill("Seen on a forum")
    page.get_by_role("button", name="Save as a new run").click()
    page.get_by_text("Seen on a forum").first.wait_for()
    saved = Run.objects.get(parent=drifted)
    assert saved.settings["link"]["exclude"] == ["I0003"]
    assert f"{saved.result['link']['intercept']:.3f}" == intercept


def test_a_joint_link_has_a_report_and_its_approval_asks_about_flagged_anchors(drifted, client, member):
    administer(drifted.bank, "upper", part(20, 40), size=200)
    runs = [drifted.pk, calibrate(drifted.bank, "upper").pk]
    client.force_login(member(drifted.bank, "manager").user)
    client.post(reverse("admin:start_run", args=[drifted.bank.code, "joint_link"]), {"runs": runs})
    joint = run_now(OPERATOR, drifted.bank, "joint_link", Run.objects.get(kind="joint_link").settings)
    assert "Linked 2 calibrations" in client.get(page_url(joint)).text
    assert "I0003" in LinkApprovalForm(run=joint).fields["flagged_anchors"].help_text
