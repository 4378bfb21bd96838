import pytest
from playwright.sync_api import expect

from analysis.forms.drafts import roles_of
from itembank.runs.worker import work


def test_a_blueprint_becomes_a_published_form(page, bank, stocked):
    def click(name):
        page.get_by_role("link", name=name, exact=True).or_(page.get_by_role("button", name=name, exact=True)).click()

    page.goto("/admin/blueprints/new/")
    page.get_by_label("Code").fill("rn")
    click("Continue")
    page.get_by_label("Min", exact=True).fill("6")
    page.get_by_label("Max", exact=True).fill("6")
    click("Add a constraint")
    row = page.locator("#blueprint tbody tr").last
    row.get_by_label("Constraint").fill("Pharmacology")
    row.get_by_label("Min").fill("2")
    row.get_by_label("Condition").fill("contnet = pharmacology")
    expect(row.locator("output")).to_contain_text("Did you mean content?")
    row.get_by_label("Condition").fill("content = pharmacology")
    expect(row.locator("output")).to_have_text("10")
    click("Save")

    click("Assemble forms")
    click("Start")
    page.wait_for_url("**/run/*/change/")
    work(bank.runs.latest("pk").pk)
    page.reload()
    expect(page.get_by_text("No better choice of items exists.")).to_be_visible()
    page.get_by_role("link", name="rn-1").click()
    click("Workbench")

    form, status = bank.forms.get(), page.locator("#wb-status")
    first, second, *rest = roles_of(form)
    expect(status).to_have_text("Meets the blueprint rn.")
    expect(page.locator("#wb-charts .js-plotly-plot")).to_have_count(3)
    click(f"Remove {first}")
    expect(status).to_contain_text("Length needs 6 items, and has 5.")
    expect(page.locator("#wb-facts")).to_contain_text(f"{stocked.select([second, *rest]).information([0]).sum():.2f}")
    click("Undo")
    click(f"Replace {first}")
    best = page.locator("#wb-picker tbody tr").first
    replacement = best.get_by_role("link").inner_text()
    best.get_by_role("button").click()
    click(f"Move {second} up")
    expect(page.locator("#wb-rows a")).to_have_text([second, replacement, *rest])
    page.locator("#wb-rows tr").nth(1).drag_to(page.locator("#wb-rows tr").last)
    order = [second, *rest, replacement]
    expect(page.locator("#wb-rows a")).to_have_text(order)
    expect(page.locator("#wb-rows td:first-child")).to_have_text(list("123456"))
    drawn = page.locator("#wb-charts .js-plotly-plot").first.evaluate("plot => plot.data[0].y[40]")
    assert drawn == pytest.approx(stocked.select(order).information([0]).sum())

    click("Publish")
    page.get_by_role("button", name="Publish").click()
    expect(page.get_by_text("rn-1 is published.")).to_be_visible()
    form.refresh_from_db()
    assert form.frozen_at
    assert list(roles_of(form)) == order
