import threading
from itertools import repeat

import pytest

from cefrlp.threads import in_batches, in_rounds


@pytest.fixture(autouse=True)
def two_threads(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")


def test_batches_run_side_by_side_and_keep_their_order():
    both = threading.Barrier(2, timeout=60)

    def doubled(some):
        both.wait()
        return in_batches(lambda inner: [2 * n for n in inner], some, 2, "")

    assert in_batches(doubled, range(48), 5, "") == list(range(0, 96, 2))
    assert in_batches(doubled, [], 5, "") == []


def test_an_error_ends_the_run_early():
    begun = []

    def fail(some):
        begun.extend(some)
        raise ValueError(some[0])

    with pytest.raises(ValueError, match="0"):
        in_batches(fail, range(100), 1, "")
    assert len(begun) < 10


def test_rounds_are_drawn_ahead_and_an_empty_one_waits_for_results():
    second_is_drawn, events = threading.Event(), []

    def rounds():
        yield [1, 2]
        second_is_drawn.set()
        yield [3]
        while len(events) < 2:
            yield []
        yield [events[1][0]]
        yield from repeat([])

    def doubled(some):
        assert second_is_drawn.wait(60)
        return [2 * n for n in some]

    events.extend(in_rounds(doubled, rounds(), 5))
    assert events == [[2, 4], [6], [12]]


def test_an_error_in_a_round_ends_the_run():
    rounds = ([n] for n in range(6))
    with pytest.raises(ZeroDivisionError):
        list(in_rounds(lambda some: [1 / n for n in some], rounds, 1))
    assert list(rounds) == [[4], [5]]
