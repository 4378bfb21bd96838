from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from django.db import connection

from cat.delivery.actions import answer_item, end_sitting
from cat.delivery.slots import Answer
from itembank.actions.banks import create_bank
from itembank.actors import OPERATOR
from itembank.models import Sitting
from tests.cat.delivery.programme import RIGHT, WRONG, DeliverySystem, add_exam


def race(*requests):
    line = Barrier(len(requests))

    def run(request):
        line.wait()
        try:
            return request()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(requests)) as threads:
        return list(threads.map(run, requests))


def test_racing_requests_start_once_and_store_each_answer_once(committing_db):
    bank = create_bank(OPERATOR, "nursing")
    add_exam(bank)
    api = DeliverySystem(bank)
    starts = race(*[api.start] * 4)
    assert sorted(reply.status_code for reply in starts) == [200, 200, 200, 201]
    assert len({reply.text for reply in starts}) == 1
    state, accepted, bodies = starts[0].json(), [], [RIGHT, WRONG] * 2
    while state["item"]:
        replies = race(*(lambda body=body, state=state: api.put(state, body) for body in bodies))
        assert [reply.status_code for reply in replies] in ([200, 409] * 2, [409, 200] * 2)
        winner = int(replies[1].status_code == 200)
        assert replies[winner].text == replies[winner + 2].text
        state, accepted = replies[winner].json(), accepted + bodies[winner]["response"]
    sitting = Sitting.objects.get()
    assert (sitting.answers, sitting.results.count(), bank.administrations.count()) == (accepted, 1, 1)


def test_a_request_that_read_the_sitting_before_another_wrote_it_loses_nothing(bank, api):
    add_exam(bank)
    state = api.start().json()
    repeating, ending = Sitting.objects.get(), Sitting.objects.get()
    api.answer(state, RIGHT, WRONG)
    answer_item(OPERATOR, repeating, 1, Answer(["B"]))
    end_sitting(OPERATOR, ending)
    assert repeating.answers == ending.answers == Sitting.objects.get().answers == ["B", "A"]
    assert ending.results.count() == 1
