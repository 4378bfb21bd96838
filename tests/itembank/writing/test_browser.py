from axe_playwright_python.sync_playwright import Axe
from django.conf import settings
from django.urls import reverse
from playwright.sync_api import expect

from itembank.actions.banks import create_bank
from itembank.actors import OPERATOR
from itembank.models import Role

DRAWING = b'<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20"><path d="M0 0h40v20z"/></svg>'


def test_an_item_is_written_by_keyboard_and_two_editors_clash(page, chromium, live_server, member, client):
    bank = create_bank(OPERATOR, "nursing")
    page.goto(reverse("admin:new_item", args=[bank.code]))
    expect(page.locator("#stem")).to_be_focused()
    page.keyboard.insert_text("Which <i>ion</i> is ")
    page.keyboard.press("Control+b")
    page.keyboard.insert_text("low")
    for key in ("End", "?", "Tab", "Space", "Tab", "K", "Tab", "Tab", "N"):
        page.keyboard.press(key)
    for letter in "dc":
        page.get_by_label(f"Remove option {letter}").press("Enter")
    page.locator("#stem").focus()
    for key in ("Alt+F10", "End", "Enter"):
        page.keyboard.press(key)
    page.get_by_label("File").set_input_files({"name": "a.svg", "mimeType": "image/svg+xml", "buffer": DRAWING})
    page.get_by_label("Alt text").fill("A trace")
    page.keyboard.press("Enter")

    preview = page.locator("#preview")
    expect(preview.get_by_alt_text("A trace")).to_have_js_property("naturalWidth", 40)
    expect(preview).to_contain_text("Which <i>ion</i> is low?")
    expect(preview.locator("strong")).to_have_text("low")
    preview.get_by_role("radio", name="A K").check()
    expect(page.locator("#outcome")).to_have_text("That scores 1 of 1.")
    assert [fault["id"] for fault in Axe().run(page, "main").response["violations"]] == []

    client.force_login(member(bank, Role.TEST_DEVELOPER).user)
    session = client.cookies[settings.SESSION_COOKIE_NAME]
    with chromium.new_context() as context:
        context.add_cookies([{"name": session.key, "value": session.value, "url": live_server.url}])
        other = context.new_page()
        other.goto(page.url)
        other.locator("#stem").fill("Which ion is high?")
        other.get_by_label("References").fill("A handbook")
        expect(other.locator("#saved")).to_have_text("All changes saved")

    page.locator("#stem").fill("Which salt is low?")
    clash = page.get_by_role("dialog", name="The question changed while you were editing")
    expect(clash.get_by_label("Saved by test_developer-nursing")).to_have_value("Which ion is high?")
    expect(page.locator("#references")).to_have_value("A handbook")
    assert bank.items.get().latest.stem == "Which ion is high?"
    clash.get_by_label("Yours").fill("Which salt is high?")
    clash.get_by_role("button", name="Keep mine").click()
    expect(page.locator("#saved")).to_have_text("All changes saved")
    item = bank.items.get()
    assert [revision.stem for revision in item.revisions.order_by("number")][1:] == [
        "Which ion is high?",
        "Which salt is high?",
    ]
    assert (item.latest.references, item.latest.key) == ("A handbook", {"correct": ["A"]})
