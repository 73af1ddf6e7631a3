import gc

from cefrlp.garbage_collection import garbage_collection_paused


def collections_while_making_objects():
    before = gc.get_stats()[0]["collections"]
    _kept = [[] for _ in range(3 * 50_000)]
    return gc.get_stats()[0]["collections"] - before


def test_the_pause_outlasts_a_library_that_turns_the_collector_on():
    with garbage_collection_paused():
        with garbage_collection_paused():
            gc.enable()
        assert collections_while_making_objects() == 0
    assert collections_while_making_objects() > 0
