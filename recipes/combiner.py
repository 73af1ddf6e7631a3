"""Fits the combiner, and validates it on held-out lemmas. Fit the candidate scorer first.

    python -m recipes.combiner [--ablate]

The encoders read each target with the generator's candidates and with the dataset's own. The first
teach a candidate's chance, where a word that nobody named counts as wrong; the second its rank.
`--ablate` writes nothing, and validates without each kind of signal in turn.
"""

import argparse
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from cefrlp.candidates import thesaurus
from cefrlp.candidates.generator import CandidateGenerator
from cefrlp.candidates.scorer import Scorer
from cefrlp.english.moby import Floats
from cefrlp.model.encoder import combiner
from cefrlp.model.encoder.combiner import FEATURES, QUICK_FEATURES
from cefrlp.model.encoder.reader import BATCH
from cefrlp.model.encoder.signals import OF_ROBERTA
from cefrlp.model.training.scorers import Examples, Plan, fit_scorer
from cefrlp.records import Candidate, Target
from cefrlp.scoring.gap import measure
from cefrlp.threads import in_batches

from . import candidate_scorer, run
from .parts import labelled
from .parts.labelled import ACCEPTED, DATASETS, FOLDS, JUDGED

MOST = 1500  # targets of a dataset
# Outside Swords, this many of the generator's first and last are read, and of the wrong words.
_FIRST, _LAST, _WRONG = 20, 8, 14
# Three questions for Swords, and three for the others. The last of each is of listed words alone.
QUESTIONS = (
    "accepted",
    "share",
    "share if listed",
    "written",
    "written twice",
    "written if listed",
)
_WORTH = (2, 4, 4, 1, 0.5, 1)
_RANKED = ("share if listed", "written if listed")
_BANDS = (0.03, 0.1, 0.2, 0.35, 0.5, 0.7)
SHIPPED, TRIAL = Plan(networks=5, epochs=8), Plan(networks=2, epochs=8)
_ROBERTA = "|".join(OF_ROBERTA)
_ABLATIONS = ("mpnet", _ROBERTA, "contrast|strong_contrast", "sense_")


@dataclass(frozen=True, slots=True, kw_only=True)
class Read:
    """A target's words: those that the generator `pooled`, and those that the dataset `listed`."""

    lemma: str
    dataset: str
    quick: Floats
    evidence: Floats
    deep: Floats
    gold: Floats
    pooled: NDArray[np.bool_]
    listed: NDArray[np.bool_]
    good: int  # pooled or not

    def rows(self, priors: Sequence[Scorer], evidence: Floats | None = None) -> Floats:
        """`priors` has, for each fold, a candidate scorer that has not seen its lemmas."""
        prior = priors[labelled.fold_of(self.lemma)]
        evidence = self.evidence if evidence is None else evidence
        return np.column_stack(
            [self.quick, evidence, prior.log_odds(evidence, "accepted"), self.deep]
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Validation:
    """`recall` is within 16. `calibration` pairs mean chances with the shares accepted."""

    gap: float
    recall: float
    pruned: float  # the share of the generator's candidates that are hopeless
    calibration: list[tuple[float, float]]


def read_targets(dataset: str, targets: Sequence[Target]) -> list[Read]:
    generator, model, rng = CandidateGenerator(), combiner.Combiner(), random.Random(0)

    def read(batch: Sequence[tuple[Target, dict[str, float]]]) -> Iterator[Read]:
        bare = [replace(target, candidates=()) for target, _ in batch]
        signals = model.read(bare)
        pools = [[c.word for c in target.candidates] for target in generator.pooled(bare, signals)]
        if dataset != JUDGED:
            pools = [pool[:_FIRST] + pool[_FIRST:][-_LAST:] for pool in pools]
        words = [[*dict.fromkeys([*p, *gold])] for p, (_, gold) in zip(pools, batch, strict=True)]
        asked = [
            replace(target, candidates=tuple(Candidate(word=word) for word in own))
            for target, own in zip(bare, words, strict=True)
        ]
        quick, deep = signals.quick(asked), signals.deep(asked)
        for n, (target, gold) in enumerate(batch):
            yield Read(
                lemma=target.lemma,
                dataset=dataset,
                quick=quick[n],
                evidence=thesaurus.evidence_on(asked[n])[:, :-1],
                deep=deep[n],
                gold=np.array([gold.get(word, 0) for word in words[n]], np.float32),
                pooled=np.array([word in pools[n] for word in words[n]]),
                listed=np.array([word in gold for word in words[n]]),
                good=sum(weight > ACCEPTED for weight in gold.values()),
            )

    golds = [labelled.gold_of(target) for target in targets]
    golds = golds if dataset == JUDGED else [_with_few_wrong(gold, rng) for gold in golds]
    return in_batches(
        lambda some: [*read(some)], [*zip(targets, golds, strict=True)], BATCH, dataset
    )


def fit(
    read: Sequence[Read],
    priors: Sequence[Scorer],
    plan: Plan,
    features: Sequence[str] = FEATURES,
    without: str = "",
) -> Scorer:
    """`features` are all or the quick ones. Those that `without` matches get no weight."""
    rng = np.random.default_rng(0)
    kept = np.array([not (without and re.match(without, name)) for name in features])
    examples = []
    for each in read:
        gold, is_judged = each.gold, each.dataset == JUDGED
        labels = [gold >= ACCEPTED, *[gold.clip(0, 1)] * 2, gold >= 1, gold >= 2, gold >= 1]
        asked = np.column_stack([each.pooled, each.pooled, each.listed] * 2)
        worth = np.array(_WORTH) * np.repeat([is_judged, not is_judged], 3)
        rows = each.rows(priors, labelled.sometimes_unknown(each.evidence, rng))
        examples.append(
            Examples(rows[:, : len(kept)] * kept, np.column_stack(labels), asked * worth)
        )
    *_, fitted = fit_scorer(examples, features, QUESTIONS, plan, fitted_on=DATASETS)
    return fitted.with_mean("ranked", _RANKED)


def validate(
    read: Sequence[Read], priors: Sequence[Scorer], plan: Plan = TRIAL, without: str = ""
) -> dict[str, Validation]:
    """Each dataset's figures, with every target scored by networks that never saw its lemma."""
    others = [[r for r in read if labelled.fold_of(r.lemma) != fold] for fold in range(FOLDS)]
    fewer = "|".join(filter(None, (without, _ROBERTA)))
    quick, unlikely, full = (
        [fit(some, priors, plan, *inputs) for some in others]
        for inputs in ((QUICK_FEATURES, without), (FEATURES, fewer), (FEATURES, without))
    )
    found = {}
    for dataset in dict.fromkeys(each.dataset for each in read):
        own = [each for each in read if each.dataset == dataset]
        ranks, chances, held = [], [], 0
        for each in own:
            fold, rows = labelled.fold_of(each.lemma), each.rows(priors)
            ranks.append(full[fold].log_odds(rows[each.listed], "ranked").tolist())
            first = quick[fold].chances(rows[each.pooled, : len(QUICK_FEATURES)])
            stages = [first < combiner.HOPELESS, first < combiner.LIKELY]
            second, third = (it[fold].chances(rows[each.pooled]) for it in (unlikely, full))
            chances.append(np.select(stages, [-first, second], third))
            held += (each.gold[each.pooled][np.argsort(-abs(chances[-1]))[:16]] > ACCEPTED).sum()
        accepted = np.concatenate([each.gold[each.pooled] >= ACCEPTED for each in own])
        bands = np.digitize(chance := abs(signed := np.concatenate(chances)), _BANDS)
        found[dataset] = Validation(
            gap=float(np.nanmean(measure([e.gold[e.listed].tolist() for e in own], ranks).gap)),
            recall=float(held / sum(each.good for each in own)),
            pruned=float((signed < 0).mean()),
            calibration=[
                (float(chance[bands == n].mean()), float(accepted[bands == n].mean()))
                for n in np.unique(bands)
            ],
        )
    return found


def _with_few_wrong(gold: dict[str, float], rng: random.Random) -> dict[str, float]:
    wrong = [word for word in gold if not gold[word]]
    left_out = set(rng.sample(wrong, max(0, len(wrong) - _WRONG)))
    return {word: weight for word, weight in gold.items() if word not in left_out}


def drawn(dataset: str) -> list[Target]:
    """At most `MOST`, with a target of every lemma before a second of any."""
    targets = labelled.labelled_targets(dataset)
    random.Random(0).shuffle(targets)
    seen: dict[str, int] = {}
    turns = []
    for target in targets:
        turns.append(seen.setdefault(target.lemma, 0))
        seen[target.lemma] += 1
    return [targets[n] for n in sorted(range(len(targets)), key=turns.__getitem__)[:MOST]]


def report(found: dict[str, Validation]) -> None:
    for dataset, own in found.items():
        figures = f"GAP {own.gap:.1f}, {own.recall:.1%} within 16, {own.pruned:.0%} pruned"
        print(f"{dataset}, held-out lemmas: {figures}")
    print(", ".join(f"chance {p:.2f}: {s:.2f} accepted" for p, s in found[JUDGED].calibration))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ablate", action="store_true")
    ablate = parser.parse_args().ablate
    priors = candidate_scorer.held_out(candidate_scorer.read_all())
    read = [each for dataset in DATASETS for each in read_targets(dataset, drawn(dataset))]
    report(validate(read, priors))
    if ablate:
        for without in _ABLATIONS:
            print(f"Without {without}:")
            report(validate(read, priors, without=without))
    else:
        fit(read, priors, SHIPPED).save(combiner.WEIGHTS)
        fit(read, priors, SHIPPED, QUICK_FEATURES).save(combiner.QUICK_WEIGHTS)
        fit(read, priors, SHIPPED, without=_ROBERTA).save(combiner.UNLIKELY_WEIGHTS)


if __name__ == "__main__":
    run(main, __doc__)
