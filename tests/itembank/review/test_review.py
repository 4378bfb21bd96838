import pytest
from django_q.models import OrmQ

from itembank.actions.banks import set_roles
from itembank.actions.item_sets import freeze
from itembank.actions.parameters import current_versions
from itembank.actors import OPERATOR
from itembank.errors import Forbidden, Refusal
from itembank.models import ItemStatus, Role
from itembank.notices import email
from itembank.review import comments, worklists
from itembank.review.deciding import accept, reassign, return_item
from itembank.review.statuses import change_status, moves_for
from itembank.review.steps import Step, set_steps
from itembank.review.submitting import recall, send_to_review, submit, withdraw
from itembank.visibility import visible_items
from itembank.writing.actions import create_item, save_draft
from tests.factories import add_items, add_parameters, binary_items
from tests.itembank.review.samples import STEM, approved, due, news, status, submitted, wording


def test_an_item_passes_each_step_and_starts_again_when_returned(bank, team):
    fairness = team.add("fairness", Role.REVIEWER)
    set_steps(team.manager, bank, [Step("Content", "", [team.reviewer.user]), Step("Fairness", "", [fairness.user])])
    item = submitted(team.writer, bank)

    def seers():
        return {each.name for each in (team.writer, team.colleague, team.reviewer, fairness) if visible_items(each)}

    assert (status(item), seers()) == ("review", {"writer", "reviewer"})
    with pytest.raises(Forbidden, match="not assigned"):
        accept(fairness, due(item))
    first = due(item)
    accept(team.reviewer, first)
    with pytest.raises(Refusal, match="no longer awaits"):
        accept(team.reviewer, first)
    with pytest.raises(Refusal, match="Give a reason"):
        return_item(fairness, due(item), " ")
    return_item(fairness, due(item), "Too regional.")
    assert (status(item), list(worklists.own_returned(team.writer))) == ("draft", [item])

    save_draft(team.writer, item, wording("Which gland makes insulin?"))
    submit(team.writer, [item])
    assert (due(item).step, seers()) == ("Content", {"writer", "reviewer"})
    accept(team.reviewer, due(item))
    accept(fairness, due(item))
    assert (status(item), item.live.number, seers()) == ("approved", 2, {"writer"})
    assert news(team.writer) == [f"{item} was returned for changes at the step “Fairness”.", f"{item} is approved."]


def test_nobody_decides_on_an_item_that_they_wrote_or_revised(bank, team):
    both = team.add("both", Role.WRITER, Role.REVIEWER)
    set_roles(OPERATOR, bank, team.reviewer.user, set())
    item = create_item(both, bank, wording())
    save_draft(team.manager, item, wording("Which gland makes insulin?"))
    submit(both, [item])
    assert due(item).reviewer is None
    assert news(team.manager) == [f"{item} is in review with no reviewer."]
    for author in (both, team.manager):
        with pytest.raises(Forbidden, match="someone else must review it"):
            accept(author, due(item))
        with pytest.raises(Refusal, match="wrote"):
            reassign(team.manager, due(item), author.user)
    accept(team.add("developer", Role.TEST_DEVELOPER), due(item))
    assert status(item) == "approved"


def test_work_is_shared_evenly_and_comes_back_when_a_reviewer_leaves(bank, team):
    second = team.add("second", Role.REVIEWER)
    submit(team.writer, [create_item(team.writer, bank, wording()) for _ in range(6)])
    assert [worklists.own_queue(each).count() for each in (team.reviewer, second)] == [3, 3]
    assert news(second) == ["3 items are ready for your review."]
    set_roles(OPERATOR, bank, second.user, set())
    assert not visible_items(second)
    assert not worklists.own_notices(second)
    reassign(team.manager, worklists.without_reviewer(team.manager).first(), team.reviewer.user)
    assert (worklists.without_reviewer(team.manager).count(), worklists.own_queue(team.reviewer).count()) == (2, 4)


def test_submitting_is_all_or_nothing_and_only_for_ones_own_items(bank, team):
    sound, keyless = (create_item(team.writer, bank, each) for each in (wording(), wording(key={})))
    with pytest.raises(Refusal, match=f"{keyless}: ") as refused:
        submit(team.writer, [sound, keyless])
    assert (len(refused.value.problems), status(sound), sound.latest.submitted) == (1, "draft", False)
    with pytest.raises(Forbidden):
        submit(team.colleague, [sound])
    submit(team.writer, [sound])
    with pytest.raises(Refusal, match="already in review"):
        submit(team.writer, [sound])
    with pytest.raises(Forbidden):
        withdraw(team.colleague, sound)
    withdraw(team.writer, sound)
    assert (status(sound), list(visible_items(team.reviewer))) == ("draft", [])


@pytest.mark.parametrize(
    ("revised", "keeps"),
    [
        ({"change": "editorial"}, True),
        ({"change": "substance"}, False),
        ({"change": "editorial", "key": {"correct": ["A"]}}, False),
    ],
)
def test_approval_carries_parameters_over_for_an_editorial_change_only(bank, team, revised, keeps):
    parameters = binary_items([0.7])
    (code,) = parameters.codes
    item = create_item(team.writer, bank, wording(), code)
    submit(team.writer, [item])
    accept(team.reviewer, due(item))
    add_parameters(bank, parameters)
    freeze(team.manager, bank.forms.create(code="spring"), {code: "scored"})

    save_draft(team.writer, item, wording("Which organ secretes insulin?", **revised))
    submit(team.writer, [item])
    assert (status(item), item.live.number, current_versions(bank).get().revision.number) == ("operational", 1, 1)
    accept(team.reviewer, due(item))
    assert (status(item), item.live.number) == ("operational" if keeps else "approved", 2)
    assert [(each.revision.number, each.values["b"]) for each in current_versions(bank)] == [(2, 0.7)] * keeps
    assert bank.forms.get().entries.get().revision.number == 1


def test_an_item_sent_to_review_stays_out_of_use_until_it_is_accepted(bank, team):
    item = approved(team, bank)
    change_status(team.manager, [item], ItemStatus.OPERATIONAL)
    send_to_review(team.manager, [item], "Low discrimination.")
    recall(team.manager, item)
    assert (status(item), list(worklists.own_queue(team.reviewer))) == ("operational", [])

    send_to_review(team.manager, [item], "Low discrimination.")
    assert worklists.own_queue(team.reviewer).get().review.note == "Low discrimination."
    with pytest.raises(Forbidden):
        withdraw(team.writer, item)
    return_item(team.reviewer, due(item), "There is a typing slip.")
    assert status(item) == "review"
    save_draft(team.writer, item, wording("Which organ secretes insulin?", change="editorial"))
    submit(team.writer, [item])
    accept(team.reviewer, due(item))
    assert status(item) == "operational"


def test_a_returned_item_with_no_writer_goes_to_the_managers(bank, team):
    (item,) = add_items(bank, ["OLD"]).values()
    send_to_review(team.manager, [item], "Check it.")
    return_item(team.reviewer, due(item), "Out of date.")
    assert list(worklists.returned_without_writer(team.manager)) == [item]
    assert "no writer" in news(team.manager)[0]
    change_status(team.manager, [item], ItemStatus.RETIRED, "Out of date.")
    assert not worklists.returned_without_writer(team.manager)


def test_no_sequence_of_moves_by_hand_makes_an_unreviewed_item_usable(bank, team):
    item = create_item(team.writer, bank, wording())
    for move in ("review", "retired", "draft", "retired", "draft"):
        for barred in set(ItemStatus) - {*moves_for(item), item.status}:
            with pytest.raises(Refusal, match="can move only to"):
                change_status(team.manager, [item], barred, "Why not.")
        assert set(moves_for(item)) <= {"draft", "review", "retired"}
        assert change_status(team.manager, [item], ItemStatus(move), "A reason.") == 1
        assert status(item) == move
    assert not worklists.own_queue(team.reviewer)
    with pytest.raises(Forbidden):
        change_status(team.writer, [item], ItemStatus.RETIRED, "A reason.")


def test_statuses_follow_from_use_on_a_published_form(bank, team):
    items = add_items(bank, ["S", "P", "U"])
    freeze(team.manager, bank.forms.create(code="one"), {"S": "scored", "P": "pretest"})
    assert list(map(status, items.values())) == ["operational", "pretest", "approved"]
    freeze(team.manager, bank.forms.create(code="two"), {"P": "anchor", "S": "pretest"})
    assert list(map(status, items.values())) == ["operational", "operational", "approved"]


def test_comments_form_threads_among_those_who_may_see_the_item(bank, team):
    item = submitted(team.writer, bank)
    first = comments.comment(team.reviewer, item, "Is the liver plausible?")
    second = comments.comment(team.reviewer, item, "Add a reference.")
    comments.resolve(team.writer, first)
    assert [thread for thread, _ in comments.threads_of(item)] == [second, first]
    reply = comments.comment(team.writer, item, "It stores glucose.", first)
    assert comments.threads_of(item) == [(first, [first, reply]), (second, [second])]
    assert news(team.reviewer)[-1] == f"writer replied to a comment on {item}."
    for outsider in (team.colleague, team.add("auditor", Role.AUDITOR)):
        with pytest.raises(Forbidden):
            comments.comment(outsider, item, "Hello.")
    with pytest.raises(Refusal, match="at most 5,000"):
        comments.comment(team.writer, item, "x" * 5001)


def test_email_is_queued_only_where_it_is_set_up_and_holds_no_item_text(bank, team, settings, mailoutbox):
    item = submitted(team.writer, bank)
    assert not OrmQ.objects.exists()
    settings.EMAIL_IS_SET_UP, settings.SITE_URL = True, "https://bank.example.org"
    return_item(team.reviewer, due(item), f"“{STEM}” is too easy.")
    email(*OrmQ.objects.get().task["args"])
    (message,) = mailoutbox
    assert message.to == ["writer@example.org"]
    assert f"https://bank.example.org/admin/items/{item.pk}/review/" in message.body
    assert "insulin" not in message.subject + message.body


@pytest.mark.parametrize(
    ("steps", "cause"), [([], "from 1 to 8"), (["Content", "content "], "of its own"), ([" "], "not valid")]
)
def test_unusable_steps_are_refused(bank, team, steps, cause):
    with pytest.raises(Refusal, match=cause):
        set_steps(team.manager, bank, list(map(Step, steps)))
