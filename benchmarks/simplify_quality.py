"""How CEFR-LP's annotators judged what `simplify --max-level B1` does to its targets above B1.

    python benchmarks/simplify_quality.py

Each target's sentence is the whole text, and each ranker's first row has its bundled threshold.
"""

from cefrlp import Level, load
from cefrlp.candidates.suggest import Suggester
from cefrlp.cli.common import print_table
from cefrlp.english.inflection import substitute
from cefrlp.english.prose import Prose
from cefrlp.english.spelling import folded
from cefrlp.levels.grader import load_levels
from cefrlp.levels.hard_words import hard_words
from cefrlp.simplification.offers import weigh
from cefrlp.simplification.staying import marks_of
from cefrlp.simplification.trust import threshold_for

GOOD = 4  # of 8


def marked(targets, suggester):
    """The targets that `simplify` marks when it is given their sentences, with their marks."""
    for target in targets:
        prose = Prose(target.text)
        found = hard_words(prose, Level.B1, load_levels(), read_senses=suggester.senses)
        for mark in marks_of(found, prose):
            if (target.start, target.end) in mark.word.spans:
                yield target, mark


def replacements(pairs, suggester):
    """Each best substitute's chance, and people's weight or `None` where they did not judge it."""
    offers = weigh([mark for _, mark in pairs], Level.B1, suggester)
    for (target, _), own in zip(pairs, offers, strict=True):
        weights = {folded(candidate.word): candidate.weight for candidate in target.candidates}
        for best in own[:1]:
            written = substitute(target, best.lemma).word
            yield best.chance, weights.get(folded(best.lemma), weights.get(folded(written)))


def main():
    targets, rows = [target for target in load("cefr-lp") if target.level > Level.B1], []
    for ranker in ("thesaurus", "encoder"):
        pairs = list(marked(targets, suggester := Suggester(ranker=ranker)))
        found = list(replacements(pairs, suggester))
        for threshold in (threshold_for(ranker), 0.6):
            weights = [weight for chance, weight in found if chance >= threshold]
            judged = [weight for weight in weights if weight is not None]
            good = sum(weight >= GOOD for weight in judged)
            replaced = f"{len(weights)} ({len(weights) / len(targets):.1%})"
            share = f"{good} of {len(judged)} ({good / len(judged):.1%})"
            rows.append((ranker, str(threshold), replaced, len(weights) - len(judged), share))
    stay = sum(bool(mark.stays) for _, mark in pairs)
    print_table(
        ["ranker", "threshold", "replaced", "not judged", f"weight of {GOOD} or more"],
        rows,
        f"{len(targets)} targets; {len(pairs)} are marked, and {stay} stay as terms or phrases",
    )


if __name__ == "__main__":
    main()
