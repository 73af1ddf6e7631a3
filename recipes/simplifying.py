"""Fits the chance that a replacement of `simplify` is right. Fit the generator's weights first.

    python -m recipes.simplifying WIKIPEDIA

WIKIPEDIA is the text that `recipes.complements` takes, packed with xz. `parts/replacements.tsv.xz`
has hard words of its sentences, of eight textbooks, of WordNet's examples, and of LS-SE trial and
LS-CIC dev. A model labelled each word's easier substitutes there as right, wrong, or doubtful,
which counts as half of both. Some were drawn from running `text`, and the rest `word` by word, to
cover the vocabulary. CEFR-LP's sentences were left out.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cefrlp.candidates import thesaurus
from cefrlp.candidates.scorer import Scorer
from cefrlp.english.moby import Floats
from cefrlp.english.prose import Prose
from cefrlp.levels.grader import load_levels
from cefrlp.levels.hard_words import Word, graded_words
from cefrlp.model.encoder import combiner
from cefrlp.model.training.scorers import Examples, Plan, fit_scorer
from cefrlp.progress import track
from cefrlp.records import Candidate
from cefrlp.simplification import trust
from cefrlp.simplification.record import WORTH, Record, name_of, record_of, use_of
from cefrlp.simplification.staying import Mark

from . import run
from .parts import replacements
from .parts.replacements import Labelled

PLAN = Plan(networks=6, epochs=30)
COLUMNS = (*combiner.EVIDENCE, *trust.SIGNS, *trust.OF_THE_RECORD, *trust.OF_LIKE_USES)
NETWORKS = {
    trust.READ_WEIGHTS: COLUMNS,
    trust.UNREAD_WEIGHTS: (*thesaurus.EVIDENCE, *trust.SIGNS, *trust.OF_THE_RECORD),
}
# One sentence in so many. The record has them all, but the networks gain little from more.
_READ, _HELD_OUT = 2, 5
_TOGETHER = 1200  # words, whose sentences are in memory at once


class Case(NamedTuple):
    """`signs` has a row for each substitute, of the `COLUMNS` that do not come from the record."""

    labelled: Labelled
    signs: Floats
    state: Floats


def mark_at(sentence: str, start: int) -> Mark | None:
    if not (word := _words(sentence).get(start)):
        return None
    return Mark(word=word.head or word, stays=None, whole=word if word.head else None)


@lru_cache(maxsize=1)
def _words(sentence: str) -> dict[int, Word]:
    return {word.spans[0][0]: word for word in graded_words(Prose(sentence), load_levels())[0]}


def cases_of(rows: Sequence[Labelled], texts: Mapping[str, str]) -> Iterator[Case]:
    """Those whose word is still found."""
    model = combiner.Combiner()
    for first in track(range(0, len(rows), _TOGETHER), "Reading"):
        some = rows[first : first + _TOGETHER]
        marks = [(row, m) for row in some if (m := mark_at(texts[row.sentence], row.start))]
        marks = [(row, mark) for row, mark in marks if name_of(mark.word) == row.word]
        asked = [
            replace(mark.word.target, candidates=tuple(Candidate(word=w) for w in row.labels))
            for row, mark in marks
        ]
        for (row, mark), evidence in zip(marks, model.evidence(asked), strict=True):
            assert evidence.state is not None
            signs = np.hstack([evidence.rows, trust.signs_of(mark, list(row.labels))])
            yield Case(row, signs, evidence.state)


def rows_of(case: Case, record: Record) -> Floats:
    words = list(case.labelled.labels)
    alike = trust.like_uses(record, words, use_of(case.state))
    return np.hstack([case.signs, trust.record_signs(record, words), alike])


def only(record: Record, kept: Sequence[int]) -> Record:
    labels = {other: "".join(own[n] for n in kept) for other, own in record.labels.items()}
    return Record(labels, record.uses[list(kept)])


def examples_of(
    cases: Sequence[Case], labelled: Sequence[Labelled], is_known: Callable[[Labelled], bool]
) -> list[Examples]:
    """Each by a record of the known uses in other sentences, which cannot give its labels away."""
    uses, examples = replacements.uses_by_word(labelled), []
    for case in cases:
        word, sentence = case.labelled[:2]
        own = enumerate(labelled[n] for n in uses[word])
        kept = [n for n, use in own if use.sentence != sentence and is_known(use)]
        labels = np.array([[WORTH[label]] for label in case.labelled.labels.values()])
        rows = rows_of(case, only(record_of(word), kept))
        examples.append(Examples(rows, labels, np.ones_like(labels)))
    return examples


def fit(examples: Sequence[Examples], columns: Sequence[str]) -> Scorer:
    picked = [COLUMNS.index(column) for column in columns]
    own = [replace(each, rows=each.rows[:, picked]) for each in examples]
    fitted_on = ["model-labelled replacements"]
    *_, fitted = fit_scorer(own, columns, [trust.QUESTION], PLAN, fitted_on=fitted_on)
    return fitted


def report(cases: Sequence[Case], labelled: Sequence[Labelled]) -> None:
    """How each word's best substitute is labelled, in sentences that nothing was fitted to."""

    def is_known(row: Labelled) -> bool:
        return int(row.sentence, 16) % _HELD_OUT > 0

    seen = examples_of([it for it in cases if is_known(it.labelled)], labelled, is_known)
    unseen = examples_of([it for it in cases if not is_known(it.labelled)], labelled, is_known)
    for path, columns in NETWORKS.items():
        scorer, picked = fit(seen, columns), [COLUMNS.index(column) for column in columns]
        chances = [scorer.chances(each.rows[:, picked], trust.QUESTION) for each in unseen]
        pairs = zip(unseen, chances, strict=True)
        best = [(each.labels[own.argmax(), 0], own.max()) for each, own in pairs]
        for least in (0.5, 0.6, 0.7, 0.8, 0.9):
            made = [worth for worth, chance in best if chance >= least]
            wrong, doubtful = (made.count(worth) / (len(made) or 1) for worth in (0, 0.5))
            shares = f"{wrong:.1%} wrong, {doubtful:.1%} doubtful"
            print(f"{path.stem}, from {least}: {len(made):,} of {len(best):,}, {shares}")


def make(labelled: Sequence[Labelled], states: Floats, cases: Sequence[Case]) -> None:
    replacements.write_record(labelled, states)
    examples = examples_of(cases, labelled, lambda _: True)
    for path, columns in NETWORKS.items():
        fit(examples, columns).save(path)


def main(wikipedia: Path) -> None:
    labelled = list(replacements.read_labels())
    wanted = {row.sentence for row in labelled}
    keyed = ((replacements.key_of(text), text) for text in replacements.sentences(wikipedia))
    texts = {key: text for key, text in keyed if key in wanted}
    labelled = [row for row in labelled if row.sentence in texts]
    cases = list(cases_of([row for row in labelled if int(row.sentence, 16) % _READ == 0], texts))
    print(f"The record has {len(labelled):,} uses, and the networks are fitted to {len(cases):,}.")
    make(labelled, replacements.states_of(labelled, texts), cases)
    report(cases, labelled)


if __name__ == "__main__":
    run(main, __doc__)
