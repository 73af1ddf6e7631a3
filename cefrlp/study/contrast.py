"""Contrast groups: two or three targets of one lemma, in different senses, that share one list."""

import math
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import combinations, islice, permutations
from typing import NamedTuple

from cefrlp.candidates.senses import Senses
from cefrlp.english import synsets
from cefrlp.english.senses import Sense, SenseChances, likeliest, senses_of, shares_of_use
from cefrlp.english.wordnet import pos_share
from cefrlp.records import Pos, Target
from cefrlp.store.targets import target_key
from cefrlp.study.supply import Supply, Word

LARGEST = 3
# The least `difference` between two targets of a group: if they were read, and if not.
CLEAR, UNREAD = 0.75, 0.45
_AT_A_TIME, _MOST_READ = 3, 9  # of a word's sentences
_AROUND = 6  # words either side, which tell a sense nearly as well as the sentence in half the time
_MIXED = 0.3  # the least `difference` between two uses at random, in a word that is tried
_USUAL = 0.4  # the least share of its use that is in this part of speech
_HOPEFUL = 0.4  # the `difference` at which more of them are read
# How much less it counts that two senses differ, if WordNet puts them close or in one field.
_CLOSE, _SAME_FIELD = 0.5, 0.15
_FIELDS_OF_ALL = ("adj.all", "adv.all")
_REVERSAL = 0.3  # of chances
_NEGLIGIBLE = 0.01
_TOGETHER = 12  # of a listed word's targets, among which groups are sought


class Use(NamedTuple):
    """A target, and how likely each sense is there."""

    target: Target
    senses: SenseChances


def difference(one: SenseChances, other: SenseChances) -> float:
    """The chance that two uses differ in sense, where close senses count as partly the same."""
    ours, theirs = ([(s, p) for s, p in own.items() if p > _NEGLIGIBLE] for own in (one, other))
    whole = sum(p for _, p in ours) * sum(p for _, p in theirs)
    return sum(p * q * _distance(a, b) for a, p in ours for b, q in theirs) / (whole or 1)


@lru_cache(maxsize=2**14)
def _distance(one: Sense, other: Sense) -> float:
    a, b = one.synset, other.synset
    if a == b:
        return 0
    ours, theirs = ({s, *s.hypernyms(), *s.verb_groups(), *s.similar_tos()} for s in (a, b))
    if ours & theirs or len(set(a.words()) & set(b.words())) > 1:
        return 1 - _CLOSE
    return 1 - _SAME_FIELD * (a.lexname() == b.lexname() not in _FIELDS_OF_ALL)


def worth_trying(supply: Supply) -> deque[Word]:
    """The words with several senses, in a random order that favours the evenly used and common."""

    def promise(word: Word, sentences: int) -> float:
        mixed = 1 - sum(sense.share**2 for sense in senses_of(word.lemma, word.pos))
        return mixed * math.sqrt(min(sentences, _MOST_READ)) * supply.rng.uniform(0.5, 1)

    def has_several(lemma: str, pos: Pos) -> bool:
        """A word that is mostly another part of speech would have many sentences tagged in vain."""
        return len(synsets.senses(lemma, pos)) > 1 and pos_share(lemma, pos) > _USUAL

    promises = {word: promise(word, n) for word, n in supply.repeated_words(has_several).items()}
    return deque(sorted(promises, key=lambda word: -promises[word]))


def may_differ(word: Word, senses: Senses) -> bool:
    shares = shares_of_use(word.lemma, word.pos)
    return difference(shares, shares) >= (_MIXED if senses.reads else UNREAD)


def find_groups(words: Sequence[Iterator[Target]], senses: Senses) -> list[list[Target]]:
    """For each word's targets, a clear group or an empty one. Few are read, all words' together."""
    uses: list[list[Use]] = [[] for _ in words]
    groups: list[list[Target]] = [[] for _ in words]
    hopeful = list(range(len(words)))
    while new := [(n, target) for n in hopeful for target in islice(words[n], _AT_A_TIME)]:
        read = senses.chances([_clipped(target) for _, target in new])
        for (n, target), chances in zip(new, read, strict=True):
            uses[n].append(Use(target, chances))
        for n in hopeful:
            found = _clearest(uses[n], LARGEST, CLEAR if senses.reads else UNREAD)
            groups[n] = [use.target for use in found]
        left = (n for n in hopeful if not groups[n] and len(uses[n]) < _MOST_READ)
        hopeful = [n for n in left if _clearest(uses[n], 2, _HOPEFUL)]
    return groups


def _clipped(target: Target) -> Target:
    """Only its text is cut, which is all that senses are read from."""
    starts = [word.start() for word in re.finditer(r"\S+", target.text[: target.start + 1])]
    ends = [word.end() for word in re.compile(r"\S+").finditer(target.text, target.end - 1)]
    left, right = starts[-1 - _AROUND :][0], ends[: 1 + _AROUND][-1]
    return replace(
        target, text=target.text[left:right], start=target.start - left, end=target.end - left
    )


def grouped(uses: Sequence[Use], senses: Senses) -> list[Target]:
    """One word's targets in order, with those that clearly differ in groups."""
    found = {id(use): use.target for use in uses}
    for first in range(0, len(uses), _TOGETHER):
        left = list(uses[first : first + _TOGETHER])
        while group := _clearest(left, LARGEST, CLEAR if senses.reads else UNREAD):
            found |= zip(map(id, group), as_group([use.target for use in group]), strict=True)
            left = [use for use in left if use not in group]
    return list(found.values())


def _clearest(uses: Sequence[Use], most: int, least: float) -> list[Use]:
    """The two uses that differ most, and a third that differs from both."""
    group = max(combinations(uses, 2), key=lambda pair: _apart(pair[0], pair[1:]), default=None)
    if not group or _apart(group[0], group[1:]) < least:
        return []
    third = max(uses, key=lambda use: _apart(use, group))
    return [*group, third] if most > 2 and _apart(third, group) >= max(least, CLEAR) else [*group]


def spread(uses: Sequence[Use], earlier: Iterable[str | None]) -> list[Use]:
    """Each sense's clearest use before any sense's second, counting the `earlier` targets' keys."""
    taken, turns = Counter(earlier), []
    for use in sorted(uses, key=lambda use: -max(use.senses.values(), default=0)):
        sense = likeliest(use.senses)
        # A doubtful use of a new sense is as likely to be one more of an old sense.
        key, doubt = (sense.key, 2 * (1 - use.senses[sense])) if sense else (None, 0)
        turns.append((taken[key] + doubt, use))
        taken[key] += 1
    return [use for _, use in sorted(turns, key=lambda turn: turn[0])]


def _apart(use: Use, others: Sequence[Use]) -> float:
    """Two words of one sentence would show annotators the contrast, and are no group."""
    own = use.target
    if any((own.lemma, own.pos) != (t.lemma, t.pos) or own.text == t.text for t, _ in others):
        return 0
    return min(difference(use.senses, other.senses) for other in others)


def with_reversals(weighed: Sequence[Target]) -> list[Target]:
    """The most of these targets, in order, that each have a sense and a candidate of their own."""
    chances = [{c.word: c.chance or 0 for c in target.candidates} for target in weighed]

    def leads(n: int, m: int) -> bool:
        gains = (p - chances[m].get(word, 0) for word, p in chances[n].items())
        return weighed[n].sense != weighed[m].sense and max(gains, default=0) >= _REVERSAL

    subsets = (s for size in (3, 2) for s in combinations(range(len(weighed)), size))
    best = next((s for s in subsets if all(leads(*pair) for pair in permutations(s, 2))), ())
    return [weighed[n] for n in best]


def as_group(targets: Sequence[Target]) -> list[Target]:
    """The targets under a name that no other group has, in any project. One alone is no group."""
    if len(targets) < 2:
        return list(targets)
    name = f"{targets[0].lemma}.{targets[0].pos}.{target_key(targets[0])[:6]}"
    return [replace(target, group=name) for target in targets]
