"""Train, dev and test splits that share no lemma."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from cefrlp.records import Target
from cefrlp.settings.release import ReleaseSettings


def with_splits(targets: Sequence[Target], settings: ReleaseSettings) -> list[Target]:
    """Lemmas are put in a seeded order. Test takes the first ones, and dev the last.

    So as a study grows only the borders move, and no lemma goes between dev and test. Each split
    has a lemma if there are enough, train before test and test before dev.
    """
    sizes = Counter(target.lemma.casefold() for target in targets)
    order = sorted(sizes, key=lambda x: hashlib.sha256(f"{settings.seed}/{x}".encode()).digest())
    split_of = {}
    for name, share, end in (("test", settings.test_share, 0), ("dev", settings.dev_share, -1)):
        spare = 2 if name == "test" and settings.dev_share else 1
        taken = 0
        while share and len(order) > (spare if taken else 1):
            if taken and taken + sizes[order[end]] / 2 > share * len(targets):
                break
            split_of[lemma := order.pop(end)] = name
            taken += sizes[lemma]
    return [replace(t, split=split_of.get(t.lemma.casefold(), "train")) for t in targets]
