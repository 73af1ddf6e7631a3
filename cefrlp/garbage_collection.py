"""Python's cycle collector, kept out of work that makes millions of lasting objects."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def garbage_collection_paused() -> Iterator[None]:
    """Each full collection would walk all that was read so far, and free next to nothing."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            if not gc.get_freeze_count():  # straight to the oldest generation, without a walk
                gc.freeze()
                gc.unfreeze()
            gc.enable()
