from django.urls import reverse
from playwright.sync_api import expect

from itembank.models import ItemStatus
from tests.itembank.browsing import become


def test_an_item_goes_from_assignment_through_return_and_revision_to_approval(page, bank, team):
    def click(role, name):
        page.locator("main").get_by_role(role, name=name, exact=True).first.click()

    def submit(note):
        click("button", "Submit for review")
        page.get_by_label("Note for the reviewers").fill(note)
        click("button", "Submit")
        expect(page.locator("main")).to_contain_text("0 of 1 approved, 1 in review")

    def start_as(person):
        become(page, person)
        page.goto(reverse("admin:index"))

    bank.content_codes.create(code="endocrine", name="Hormones")
    become(page, team.manager)
    page.goto(reverse("admin:new_assignment", args=[bank.code]))
    page.get_by_label("Writer").select_option(label="writer")
    page.get_by_label("Topic").select_option(label="endocrine Hormones")
    page.get_by_label("Number of items").fill("1")
    click("button", "Assign")
    expect(page.locator("main")).to_contain_text("0 of 1 approved")
    assignment = page.url

    start_as(team.writer)
    page.get_by_role("link", name="You are asked to write").click()
    click("link", "Write an item")
    expect(page.locator("#stem")).to_be_focused()
    page.locator("#stem").fill("Which organ makes sugar?")
    for row, text in enumerate(["The liver", "The pancreas", "The spleen", "The kidney"]):
        page.locator("#rows textarea:visible").nth(row).fill(text)
    page.locator("#rows").get_by_role("radio").nth(1).check()
    submit("My first.")
    item = bank.items.get()

    start_as(team.reviewer)
    click("link", item.code)
    expect(page.get_by_role("button", name="Accept")).to_have_count(0)
    page.get_by_role("radio", name="A The liver").check()
    click("button", "Check my answer")
    page.get_by_label("New comment").fill("The liver <b>does</b> make it.")
    click("button", "Comment")
    expect(page.locator("#comments article")).to_be_visible()
    page.get_by_label("Reason").fill("Did you mean insulin?")
    click("button", "Return to the writer")
    expect(page.locator("main")).to_contain_text("Nothing awaits your review.")

    start_as(team.writer)
    expect(page.get_by_role("row", name="Did you mean insulin?")).to_be_visible()
    click("link", item.code)
    expect(page.locator("#comments")).to_contain_text("The liver <b>does</b> make it.")
    click("link", "Edit")
    expect(page.locator("#stem")).to_have_value("Which organ makes sugar?")
    page.locator("#stem").fill("Which organ makes insulin?")
    submit("I did.")

    start_as(team.reviewer)
    click("link", item.code)
    page.get_by_role("radio", name="B The pancreas").check()
    click("button", "Check my answer")
    expect(page.locator("#changes del")).to_have_text("sugar")
    expect(page.locator("#changes ins")).to_have_text("insulin")
    click("button", "Accept")
    expect(page.get_by_text(f"{item} is approved.")).to_be_visible()

    become(page, team.manager)
    page.goto(assignment)
    expect(page.locator("main")).to_contain_text("1 of 1 approved")
    item.refresh_from_db()
    assert (item.status, item.content.code, item.live.number) == (ItemStatus.APPROVED, "endocrine", 2)
    assert (item.live.stem, item.live.key) == ("Which organ makes insulin?", {"correct": ["B"]})
