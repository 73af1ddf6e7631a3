"""Fits the chance that a replacement of `simplify` is right. Fit the generator's weights first.

    python -m recipes.simplifying WIKIPEDIA

WIKIPEDIA is the text that `recipes.complements` takes, packed with xz. `parts/replacements.tsv.xz`
has hard words of its sentences, of eight textbooks, of WordNet's examples, and of LS-SE trial and
LS-CIC dev. A model labelled each word's easier substitutes there as right, wrong, or doubtful,
which counts as half of both. Some were drawn from running `text`, and the rest `word` by word, to
cover the vocabulary. CEFR-LP's sentences were left out.
"""

import csv
import hashlib
import lzma
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

import cefrlp
from cefrlp.candidates import thesaurus
from cefrlp.candidates.scorer import Scorer
from cefrlp.english.moby import Floats
from cefrlp.english.prose import Prose
from cefrlp.english.synsets import every_synset
from cefrlp.files.atomic import write_text
from cefrlp.levels.grader import load_levels
from cefrlp.levels.hard_words import Word, graded_words
from cefrlp.model.encoder import combiner
from cefrlp.model.training.scorers import Examples, Plan, fit_scorer
from cefrlp.progress import track
from cefrlp.records import Candidate
from cefrlp.simplification import trust
from cefrlp.simplification.record import RECORD, Record, Tally, name_of, row_for
from cefrlp.simplification.staying import Mark
from cefrlp.store.sentences import read_sentences

from . import run

LABELS = Path(__file__).parent / "parts" / "replacements.tsv.xz"
BOOKS = (
    "us-history", "introduction-sociology-3e", "psychology-2e", "principles-economics-3e",
    "biology-2e", "chemistry-2e", "college-physics-2e", "introductory-statistics-2e",
)  # fmt: skip
RIGHT = {"right": 1, "doubtful": 0.5, "wrong": 0}
PLAN = Plan(networks=4, epochs=30)
COLUMNS = (*combiner.EVIDENCE, *trust.SIGNS, *trust.OF_THE_RECORD)
NETWORKS = {
    trust.READ_WEIGHTS: COLUMNS,
    trust.UNREAD_WEIGHTS: (*thesaurus.EVIDENCE, *trust.SIGNS, *trust.OF_THE_RECORD),
}
# One sentence in so many. The record counts them all, but the networks gain little from more.
_READ, _HELD_OUT = 2, 5
_TOGETHER = 1200  # words, whose sentences are in memory at once


class Labelled(NamedTuple):
    """The `word` at `start` of the sentence with this key, and each substitute's label."""

    word: str
    sentence: str
    start: int
    drawn: str
    labels: Mapping[str, str]


class Case(NamedTuple):
    """`signs` has a row for each substitute, of all `COLUMNS` but the record's."""

    labelled: Labelled
    signs: Floats


def read_labels() -> Iterator[Labelled]:
    with lzma.open(LABELS, "rt", encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            labels = {word: label for label in RIGHT for word in row[label].split(", ") if word}
            yield Labelled(row["word"], row["sentence"], int(row["start"]), row["drawn"], labels)


def key_of(sentence: str) -> str:
    return hashlib.sha256(sentence.encode()).hexdigest()[:12]


def sentences(wikipedia: Path) -> Iterator[str]:
    with TemporaryDirectory() as folder:
        cefrlp.extract(project := cefrlp.Project.create(folder), BOOKS)
        with project.reading() as db:
            yield from [sentence.text for sentence in read_sentences(db)]
    for dataset in ("ls-se-trial", "ls-cic-dev"):
        yield from (target.text for target in cefrlp.load(dataset))
    for synset in every_synset():
        yield from synset.examples()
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


def cases_of(rows: Sequence[Labelled], texts: Mapping[str, str]) -> Iterator[Case]:
    """Those whose word is still found."""
    model, rows = combiner.Combiner(), [row for row in rows if row.sentence in texts]
    for first in track(range(0, len(rows), _TOGETHER), "Reading"):
        some = rows[first : first + _TOGETHER]
        marks = [(row, m) for row in some if (m := mark_at(texts[row.sentence], row.start))]
        marks = [(row, mark) for row, mark in marks if name_of(mark.word) == row.word]
        asked = [
            replace(mark.word.target, candidates=tuple(Candidate(word=w) for w in row.labels))
            for row, mark in marks
        ]
        for (row, mark), evidence in zip(marks, model.evidence(asked), strict=True):
            yield Case(row, np.hstack([evidence, trust.signs_of(mark, list(row.labels))]))


def records_of(rows: Iterable[Labelled]) -> dict[str, Record]:
    counts: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for row in rows:
        for substitute, label in row.labels.items():
            counts[row.word][substitute][label] += 1
    return {word: {other: Tally(**own[other]) for other in own} for word, own in counts.items()}


def rows_of(case: Case, record: Record) -> Floats:
    return np.hstack([case.signs, trust.record_signs(record, list(case.labelled.labels))])


def without(case: Case, record: Record) -> Record:
    """The record as it would be without this case, whose labels it must not give away."""
    own = {
        word: record[word]._replace(**{label: getattr(record[word], label) - 1})
        for word, label in case.labelled.labels.items()
    }
    return {word: tally for word, tally in {**record, **own}.items() if sum(tally)}


def fit(
    cases: Sequence[Case], records: Mapping[str, Record], columns: Sequence[str], plan: Plan = PLAN
) -> Scorer:
    rows = np.vstack([rows_of(it, without(it, records[it.labelled.word])) for it in cases])
    labels = np.array([[RIGHT[it]] for case in cases for it in case.labelled.labels.values()])
    examples = Examples(_only(columns, rows), labels, np.ones_like(labels))
    fitted_on = ["model-labelled replacements"]
    *_, fitted = fit_scorer([examples], columns, [trust.QUESTION], plan, fitted_on=fitted_on)
    return fitted


def held_out(
    cases: Sequence[Case], labelled: Sequence[Labelled], columns: Sequence[str], plan: Plan = PLAN
) -> Iterator[tuple[Case, str, float]]:
    """For a fifth of the cases, the best substitute's label and chance, by the other sentences."""
    records = records_of(row for row in labelled if not _is_held_out(row))
    scorer = fit([it for it in cases if not _is_held_out(it.labelled)], records, columns, plan)
    for case in (case for case in cases if _is_held_out(case.labelled)):
        rows = _only(columns, rows_of(case, records.get(case.labelled.word, {})))
        chances = scorer.chances(rows, trust.QUESTION)
        yield case, [*case.labelled.labels.values()][chances.argmax()], float(chances.max())


def _is_held_out(row: Labelled) -> bool:
    return int(row.sentence, 16) % _HELD_OUT == 0


def _only(columns: Sequence[str], rows: Floats) -> Floats:
    return rows[:, [COLUMNS.index(column) for column in columns]]


def report(found: Sequence[tuple[Case, str, float]]) -> None:
    for drawn in ("text", "word"):
        own = [(label, chance) for case, label, chance in found if case.labelled.drawn == drawn]
        for least in (0.5, 0.6, 0.7, 0.8, 0.9):
            made = [label for label, chance in own if chance >= least]
            shares = (f"{made.count(label) / (len(made) or 1):.1%} {label}" for label in RIGHT)
            print(f"  {drawn}, from {least}: {len(made)} of {len(own)},", ", ".join(shares))


def main(wikipedia: Path) -> None:
    labelled = list(read_labels())
    records = records_of(labelled)
    read = [row for row in labelled if int(row.sentence, 16) % _READ == 0]
    wanted = {row.sentence for row in read}
    texts = {key: text for text in sentences(wikipedia) if (key := key_of(text)) in wanted}
    cases = list(cases_of(read, texts))
    print(f"{len(cases):,} of the {len(read):,} words to read were found.")
    for path, columns in NETWORKS.items():
        fit(cases, records, columns).save(path)
        print(f"{path.name}, held out:")
        report(list(held_out(cases, labelled, columns)))
    rows = (row_for(word, record) for word, record in sorted(records.items()))
    write_text(RECORD, "word\tsubstitute right doubtful wrong\n" + "\n".join(rows) + "\n")


if __name__ == "__main__":
    run(main, __doc__)
