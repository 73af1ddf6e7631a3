import threading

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


def test_a_round_is_drawn_while_the_one_before_is_worked_on():
    second_is_drawn, events = threading.Event(), []

    def rounds():
        yield [1, 2]
        second_is_drawn.set()
        yield [3]
        events.append("asked for a third")

    def doubled(some):
        assert second_is_drawn.wait(60)
        return [2 * n for n in some]

    events.extend(in_rounds(doubled, rounds(), 5))
    assert events == [[2, 4], "asked for a third", [6]]


def test_an_error_in_a_round_ends_the_run():
    rounds = iter([[0], [1], [2], [3]])
    with pytest.raises(ZeroDivisionError):
        list(in_rounds(lambda some: [1 / n for n in some], rounds, 1))
    assert list(rounds) == [[2], [3]]
