"""Fits the chance that a replacement of `simplify` is right. Fit the generator's weights first.

    python -m recipes.simplifying WIKIPEDIA

WIKIPEDIA is the text that `recipes.complements` takes, packed with xz. `parts/replacements.tsv` has
replacements that `simplify` offered there, in five textbooks, and in LS-SE trial and LS-CIC dev. A
model labelled each in its sentence as right, wrong, or doubtful, which counts as half of both. Some
were drawn from running `text`, and the rest `word` by word, to cover the vocabulary. CEFR-LP's
sentences were left out.
"""

import csv
import hashlib
import lzma
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

import cefrlp
from cefrlp.candidates.generator import CandidateGenerator
from cefrlp.candidates.suggest import IN_CONTEXT, THESAURUS
from cefrlp.english.prose import Prose
from cefrlp.files.atomic import write_text
from cefrlp.garbage_collection import garbage_collection_paused
from cefrlp.levels.grader import load_levels
from cefrlp.levels.hard_words import Word, graded_words
from cefrlp.records import Candidate
from cefrlp.settings.targets import CandidateSettings
from cefrlp.simplification.staying import Mark
from cefrlp.simplification.trust import (
    WEIGHTS,
    Signs,
    pair_of,
    signs_of,
    threshold_for,
    trust,
    with_novelty,
)
from cefrlp.store.sentences import read_sentences

from . import run

LABELS = Path(__file__).parent / "parts" / "replacements.tsv"
BOOKS = (
    "us-history", "introduction-sociology-3e", "psychology-2e", "principles-economics-3e",
    "biology-2e",
)  # fmt: skip
RIGHT = {"right": 1, "doubtful": 0.5, "wrong": 0}
_FOLDS = 5
# The spread of the prior on the weight of a pair, and on that of either of its words.
_PAIR, _WORD = 1.1, 0.55
_LEAST = 0.05  # a smaller weight of one word is not stored


class Labelled(NamedTuple):
    """The word at `start` of the sentence with this key."""

    sentence: str
    start: str
    substitute: str
    ranker: str
    drawn: str
    label: str


def key_of(sentence: str) -> str:
    return hashlib.sha256(sentence.encode()).hexdigest()[:12]


def sentences(wikipedia: Path) -> Iterator[str]:
    with TemporaryDirectory() as folder:
        cefrlp.extract(project := cefrlp.Project.create(folder), BOOKS)
        with project.reading() as db:
            yield from [sentence.text for sentence in read_sentences(db)]
    for dataset in ("ls-se-trial", "ls-cic-dev"):
        yield from (target.text for target in cefrlp.load(dataset))
    with lzma.open(wikipedia, "rt", encoding="utf-8") as lines:
        for line in lines:
            yield from re.split(r"(?<=[a-z)][.!?]) (?=[A-Z])", line.strip())


def mark_at(sentence: str, start: int) -> Mark | None:
    if not (word := _words(sentence).get(start)):
        return None
    return Mark(word=word.head or word, stays=None, whole=word if word.head else None)


@lru_cache(maxsize=1)
def _words(sentence: str) -> dict[int, Word]:
    return {word.spans[0][0]: word for word in graded_words(Prose(sentence), load_levels())[0]}


def signed(rows: Sequence[Labelled], texts: dict[str, str]) -> Iterator[tuple[Labelled, Signs]]:
    """Those whose word is still found."""
    for ranker in (IN_CONTEXT, THESAURUS):
        own = (row for row in sorted(rows) if row.ranker == ranker and row.sentence in texts)
        marks = [(row, m) for row in own if (m := mark_at(texts[row.sentence], int(row.start)))]
        asked = [
            replace(mark.word.target, candidates=(Candidate(word=row.substitute),))
            for row, mark in marks
        ]
        weighed = CandidateGenerator(CandidateSettings(generator=ranker)).weigh(asked)
        for (row, mark), target in zip(marks, weighed, strict=True):
            chance = target.candidates[0].chance or 0
            yield row, signs_of(mark, row.substitute, chance, is_read=ranker == IN_CONTEXT)


def fit(signs: Sequence[Signs], right: Sequence[float]) -> Signs:
    """The weight of each sign. One that names a word has few rows, and is held near zero."""

    def spread(name: str) -> float:
        return _PAIR if name in pairs else _WORD if ">" in name else 1

    pairs = Counter(map(pair_of, signs))
    signs = [with_novelty(own, is_new=pairs[pair_of(own)] == 1) for own in signs]
    scaled = [{name: value * spread(name) for name, value in own.items()} for own in signs]
    rows, shares = (columns := DictVectorizer()).fit_transform(scaled * 2), np.array(right)
    model = LogisticRegression(max_iter=5000)
    model.fit(rows, np.repeat([1, 0], len(signs)), np.concatenate([shares, 1 - shares]))
    weights = dict(zip(columns.feature_names_, model.coef_[0].tolist(), strict=True))
    weights["always"] += model.intercept_[0]
    found = ((name, weight * spread(name)) for name, weight in weights.items())
    return {
        name: weight for name, weight in found if abs(weight) >= _LEAST or spread(name) != _WORD
    }


def held_out(rows: Sequence[Labelled], signs: Sequence[Signs]) -> list[float]:
    """Each row's chance, by weights that have not seen its sentence."""
    folds, chances = [int(row.sentence, 16) % _FOLDS for row in rows], [0.0] * len(rows)
    for fold in range(_FOLDS):
        seen = [n for n, own in enumerate(folds) if own != fold]
        weights = fit([signs[n] for n in seen], [RIGHT[rows[n].label] for n in seen])
        for n in (n for n, own in enumerate(folds) if own == fold):
            chances[n] = trust(signs[n], weights=weights)
    return chances


def report(rows: Sequence[Labelled], chances: Sequence[float]) -> None:
    for kind in sorted({(row.ranker, row.drawn) for row in rows}):
        own = [(r.label, p) for r, p in zip(rows, chances, strict=True) if r[3:5] == kind]
        for least in sorted({0.5, 0.6, 0.7, 0.8, threshold_for(kind[0])}):
            made = [label for label, chance in own if chance >= least]
            shares = (f"{made.count(label) / (len(made) or 1):.1%} {label}" for label in RIGHT)
            print(*kind, f"from {least:.2f}: {len(made)} of {len(own)},", ", ".join(shares))


@garbage_collection_paused()
def main(wikipedia: Path) -> None:
    with LABELS.open(encoding="utf-8", newline="") as file:
        labelled = [Labelled(**row) for row in csv.DictReader(file, delimiter="\t")]
    wanted = {row.sentence for row in labelled}
    texts = {key: text for text in sentences(wikipedia) if (key := key_of(text)) in wanted}
    rows, signs = zip(*signed(labelled, texts), strict=True)
    print(f"{len(rows):,} of {len(labelled):,} replacements were found. Held out:")
    report(rows, held_out(rows, signs))
    weights = fit(signs, [RIGHT[row.label] for row in rows])
    names = sorted(weights, key=lambda name: (">" in name, name))
    write_text(WEIGHTS, "sign\tweight\n" + "".join(f"{n}\t{weights[n]:.2f}\n" for n in names))


if __name__ == "__main__":
    run(main, __doc__)
