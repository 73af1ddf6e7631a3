"""ProLex (Zhang, Chen and Yu, 2024): a CSV file, with the word between `**` and lists in cells.

A weight is 2 for a substitute that is acceptable and no easier than the word, 1 for another
acceptable one, and 0 for one that was refused.
"""

import ast
from contextlib import suppress
from pathlib import Path

from cefrlp.datasets.untagged import Instance, as_dataset, locate
from cefrlp.files.tables import Row, read_table
from cefrlp.records import Dataset

_WEIGHTS = {"unacc_subs": 0, "acc_subs": 1, "prof_acc_subs": 2}


def read(path: Path) -> Dataset:
    instances = []
    for row in read_table(path, ("target_word", "sentence", *_WEIGHTS)):
        weights = {word: n for column, n in _WEIGHTS.items() for word in listed(row, column)}
        text = row["sentence"].replace("**", "")
        start, end = locate(row, text, row["target_word"], row["sentence"].find("**"))
        instances.append(Instance(text, start, end, weights))
    return as_dataset(path, instances, "prolex", "all candidates")


def listed(row: Row, column: str) -> list[str]:
    """A cell's words: a Python or JSON list, or parted by semicolons, or else by commas."""
    cell = row[column]
    if not cell.startswith("["):
        return [word for part in cell.split(";" if ";" in cell else ",") if (word := part.strip())]
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        words = ast.literal_eval(cell)
        if isinstance(words, list) and all(isinstance(word, str) for word in words):
            return [word.strip() for word in words if word.strip()]
    raise row.error(f"{column} is {cell!r:.60}; write it as ['big', 'large'] or as big; large.")
