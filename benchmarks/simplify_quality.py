"""How CEFR-LP's annotators judged what `simplify --max-level B1` does to its targets above B1.

Each target's sentence is the whole text, and the thresholds are the bundled ones.

Usage: python benchmarks/simplify_quality.py
"""

import sys
from pathlib import Path

from cefrlp import Level, load
from cefrlp.cli.common import print_table
from cefrlp.simplification.choosing import threshold_for

sys.path.append(str(Path(__file__).parents[1]))

from recipes.simplifying import marked, replacements

GOOD = 4  # of 8


def main() -> None:
    targets = [target for target in load("cefr-lp") if target.level > Level.B1]
    rows = []
    for ranker in ("thesaurus", "encoder"):
        pairs, least = marked(targets, Level.B1, ranker), threshold_for(ranker)
        weights = [r.weight for r in replacements(pairs, Level.B1, ranker) if r.score >= least]
        judged = [weight for weight in weights if weight is not None]
        good = sum(weight >= GOOD for weight in judged)
        replaced = f"{len(weights)} ({len(weights) / len(targets):.1%})"
        share = f"{good} of {len(judged)} ({good / len(judged):.1%})"
        rows.append((ranker, f"{least:.2f}", replaced, len(weights) - len(judged), share))
    stay = sum(bool(mark.stays) for _, mark in pairs)
    print_table(
        ["ranker", "threshold", "replaced", "not judged", f"weight of {GOOD} or more"],
        rows,
        f"{len(targets)} targets; {len(pairs)} are marked, and {stay} stay as terms or phrases",
    )


if __name__ == "__main__":
    main()
