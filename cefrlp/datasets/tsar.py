"""TSAR-2022 (Saggion et al., 2022): a sentence, a word, and each annotator's answer, between tabs.

A weight is the number of annotators who gave that answer.
"""

from collections import Counter
from pathlib import Path

from cefrlp.datasets.untagged import Instance, as_dataset, locate
from cefrlp.files.tables import read_table
from cefrlp.records import Dataset


def read(path: Path) -> Dataset:
    instances = []
    for row in read_table(path, ("sentence", "word", "answer"), headerless=True):
        answers = [cell for name, cell in row.cells.items() if name.startswith("answer") and cell]
        if not answers:
            raise row.error(f"{row['word']!r} has no gold answers; give the file that has them.")
        start, end = locate(row, row["sentence"], row["word"])
        instances.append(Instance(row["sentence"], start, end, Counter(answers)))
    return as_dataset(path, instances, "tsar", "gold answers only")
