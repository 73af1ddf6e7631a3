"""Python's cycle collector, kept out of work that makes millions of lasting objects."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def garbage_collection_paused() -> Iterator[None]:
    """Each full collection would walk all that was read so far, and free next to nothing."""
    usual = gc.get_threshold()
    gc.set_threshold(0)  # loading spaCy would undo `gc.disable`
    try:
        yield
    finally:
        if usual[0]:
            if not gc.get_freeze_count():  # straight to the oldest generation, without a walk
                gc.freeze()
                gc.unfreeze()
            gc.set_threshold(*usual)
