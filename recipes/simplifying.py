"""Sets the least score at which `simplify` replaces a word. Fit the generator's weights first.

    python -m recipes.simplifying

Each dev target above A2 is brought down to B1, or to A2 if it is at B1. The threshold is the score
at which a replacement is twice as likely right as wrong, where all that nobody judged is wrong.
The thesaurus does not read the sentence, and so needs five to one.
"""

import argparse
import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression

from cefrlp.candidates.suggest import Suggester
from cefrlp.datasets.loading import load
from cefrlp.english.prose import Prose
from cefrlp.english.spelling import folded
from cefrlp.files.atomic import write_text
from cefrlp.levels.grader import load_levels
from cefrlp.levels.hard_words import hard_words
from cefrlp.records import Level, Target
from cefrlp.simplification.choosing import THRESHOLDS, threshold_for, weigh
from cefrlp.simplification.staying import Mark, marks_of

# The least weight. BenchLS lists only the substitutes that people wrote down.
ACCEPTED = {"swords-dev": 0.5, "prolex-dev": 1, "benchls": 0}
_MOST = 250  # targets of a dataset
RANKERS = {"encoder": 2, "thesaurus": 5}  # with the odds that a replacement is right


@dataclass(frozen=True, slots=True, kw_only=True)
class Replacement:
    """A target's best substitute. `weight` is `None` where people did not judge it."""

    word: str
    substitute: str
    score: float
    weight: float | None


def marked(targets: Iterable[Target], max_level: Level, ranker: str) -> list[tuple[Target, Mark]]:
    """The targets that `simplify` marks when it is given their sentences."""
    levels, senses, found = load_levels(), Suggester(ranker=ranker).senses, []
    for target in targets:
        prose = Prose(target.text)
        marks = marks_of(hard_words(prose, max_level, levels, read_senses=senses), prose)
        found += [(target, m) for m in marks if (target.start, target.end) in m.word.spans]
    return found


def replacements(
    pairs: Sequence[tuple[Target, Mark]], max_level: Level, ranker: str
) -> list[Replacement]:
    """Whatever their chance. A word that stays, or has no safe substitute, gives none."""
    offers = weigh([each for _, each in pairs], max_level, Suggester(ranker=ranker))[0]
    found = []
    for (target, _), own in zip(pairs, offers, strict=True):
        weights = {folded(candidate.word): candidate.weight for candidate in target.candidates}
        for best in own[:1]:
            weight = weights.get(folded(best.lemma), weights.get(folded(best.word)))
            found.append(
                Replacement(word=target.word, substitute=best.word, score=best.score, weight=weight)
            )
    return found


def threshold(chances: Sequence[float], accepted: Sequence[bool | None], odds: float) -> float:
    """Read from a logistic curve, since there are few replacements."""
    curve = LogisticRegression(C=100).fit(np.array(chances)[:, None], list(map(bool, accepted)))
    grid = np.arange(101) / 100
    reached = grid[curve.decision_function(grid[:, None]) >= np.log(odds)]
    return float(reached.min(initial=1))


def _spread(dataset: str) -> list[Target]:
    targets = list(load(dataset, all_candidates=True))
    return targets[:: math.ceil(len(targets) / _MOST)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=RANKERS, help="keep the other ranker's threshold")
    only, thresholds = parser.parse_args().only, {name: threshold_for(name) for name in RANKERS}
    for ranker in [only] if only else RANKERS:
        pairs = {name: marked(_spread(name), Level.A2, ranker) for name in ACCEPTED}
        chances, accepted = [], []
        for name, least in ACCEPTED.items():
            for level in (Level.A2, Level.B1):
                some = [
                    p for p in pairs[name] if (p[1].word.level is Level.B1) == (level is Level.A2)
                ]
                for each in replacements(some, level, ranker):
                    chances.append(each.score)
                    accepted.append(None if each.weight is None else each.weight >= least)
        thresholds[ranker] = found = threshold(chances, accepted, RANKERS[ranker])
        made = [label for chance, label in zip(chances, accepted, strict=True) if chance >= found]
        print(
            f"{ranker}: at {found}, {len(made)} of {sum(map(len, pairs.values()))} are replaced: "
            f"{made.count(True)} accepted, {made.count(False)} not, {made.count(None)} not judged."
        )
    stored = {"fitted_on": list(ACCEPTED), "thresholds": thresholds}
    write_text(THRESHOLDS, json.dumps(stored, indent=2) + "\n")


if __name__ == "__main__":
    main()
