from datetime import date

from axe_playwright_python.sync_playwright import Axe
from django.urls import reverse

from itembank.admin.pages import list_url, page_url
from itembank.models import AuditEvent, Item
from itembank.review.assignments import assign
from itembank.review.comments import comment
from itembank.review.deciding import return_item, review_url
from itembank.review.submitting import submit
from tests.itembank.admin.programme import add_programme
from tests.itembank.browsing import become
from tests.itembank.review.samples import due, submitted
from tests.itembank.writing.drafts import draft, edit

ONLY_FAULTS = {"resultTypes": ["violations"]}
# The site's frame reads the theme only as it loads, and fades into a new one.
SWITCH = """scheme => {
  document.documentElement.classList.toggle("dark", scheme === "dark");
  document.getAnimations().forEach(fade => fade.cancel());
}"""


def test_axe_finds_no_fault_on_the_main_pages_in_either_theme(page, bank, team):
    def at(name, *arguments):
        return reverse(f"admin:{name}", args=arguments)

    def check(*urls):
        for url in urls:
            page.emulate_media(color_scheme="light")
            assert page.goto(url).ok
            page.evaluate(Axe().axe_script)
            for scheme, rules in (("light", {}), ("dark", {"runOnly": ["color-contrast", "link-in-text-block"]})):
                page.emulate_media(color_scheme=scheme)
                page.evaluate(SWITCH, scheme)
                found = page.evaluate("options => axe.run(options)", ONLY_FAULTS | rules)["violations"]
                faults.extend((url, scheme, each["id"], each["nodes"][0]["html"]) for each in found)

    faults, programme = [], add_programme("licence")
    programme.memberships.create(user=team.manager.user, role="manager")
    assignment = assign(team.manager, bank, team.writer.user, 3, date(2100, 1, 1))
    revised, unfinished = submitted(team.writer, bank), draft(team.writer, bank, "Salt", "All of the above")
    comment(team.reviewer, revised, "Which hormone?")
    return_item(team.reviewer, due(revised), "Too easy.")
    edit(team.writer, revised, stem="Which organ makes glucagon?")
    submit(team.writer, [revised])

    become(page, team.writer)
    check(at("index"), at("assignment", assignment.pk), at("edit_item", unfinished.pk))
    become(page, team.reviewer)
    check(at("review_queue"), review_url(revised))
    become(page, team.manager)
    check(at("index"), review_url(revised), list_url(Item, q="stem", b_from=0), page_url(programme.items.first()))
    check(at("content_tree", programme.code), at("invite", bank.code), list_url(AuditEvent, bank=bank.pk))
    page.context.clear_cookies()
    check(reverse("account_login"))
    assert faults == []


def test_the_menu_is_shown_on_a_laptop_and_opens_on_a_tablet(page, bank):
    runs = page.locator("#nav-sidebar").get_by_role("link", name="Runs")
    page.goto(reverse("admin:index"))
    runs.click()
    page.set_viewport_size({"width": 768, "height": 900})
    page.goto(reverse("admin:index"))
    runs.wait_for(state="hidden")
    page.get_by_role("button", name="Menu").click()
    runs.click()
    page.wait_for_url("**/run/")
    assert page.locator("main h1").inner_text() == "Runs"
