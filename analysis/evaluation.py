"""From one system's scores on one dataset to its result."""

from collections.abc import Sequence

import numpy as np

from cefrlp import __version__
from cefrlp.errors import CefrlpError
from cefrlp.records import Dataset, Level, Pos, Target, is_scorable
from cefrlp.scoring.gap import Floats, measure
from cefrlp.scoring.rankers import RandomRanker
from cefrlp.scoring.resampling import interval
from cefrlp.scoring.running import measure_targets

from .results import Example, Part, Reference, Result
from .systems import Scored

# As in the paper's Table 7, where the two top levels are too rare to stand alone.
LEVEL_GROUPS = {level: "C1/C2" if level >= Level.C1 else level.value for level in Level}
_EXAMPLES = 3


class Evaluation:
    """The scorable targets of a dataset, on which every system is measured alike."""

    def __init__(self, dataset: Dataset, seed: int) -> None:
        self.dataset, self.seed = dataset, seed
        self.targets = [target for target in dataset if is_scorable(target)]
        if not self.targets:
            raise CefrlpError(f"{dataset.name} has no candidate with weight, so GAP is undefined.")
        self.lemmas = [target.lemma for target in self.targets]
        self._tied = RandomRanker().score(self.targets)
        self._random = measure_targets(self.targets, self._tied)

    def reference(self) -> Reference:
        return Reference(
            dataset=self.dataset.name,
            protocol=self.dataset.protocol,
            checksum=self.dataset.checksum,
            annotator_kinds=self.dataset.annotator_kinds,
            random=self.result(Scored(name="random", scores=self._tied, fitted_on="")),
            annotators=self._part(annotator_gaps(self.targets)),
        )

    def result(self, system: Scored) -> Result:
        is_floor = system.scores is self._tied
        measures = self._random if is_floor else measure_targets(self.targets, system.scores)
        gaps = measures.gap
        levels = [target.level and LEVEL_GROUPS[target.level] for target in self.targets]
        # Best and worst against chance: where every candidate fits, any order scores well.
        gains = gaps - self._random.gap
        order = np.argsort(gains, kind="stable")
        return Result(
            dataset=self.dataset.name,
            ranker=system.name,
            gap=float(gaps.mean()),
            ci95=interval(gaps, self.lemmas, seed=self.seed),
            scored=len(self.targets),
            skipped=len(self.dataset) - len(self.targets),
            precision_at_1=float(measures.precision_at_1.mean()),
            precision_at_3=float(measures.precision_at_3.mean()),
            oracle=system.oracle,
            fitted_on=system.fitted_on,
            coverage=dict(system.coverage or {}),
            by_level=self._parts(gaps, levels, list(LEVEL_GROUPS.values())),
            by_pos=self._parts(gaps, [t.pos.value for t in self.targets], [p.value for p in Pos]),
            signature=self._signature(system),
            target_gaps=dict(zip((t.id for t in self.targets), gaps.tolist(), strict=True)),
            best=self._examples(system, gaps, [n for n in order[::-1] if gains[n] > 0]),
            worst=self._examples(system, gaps, [n for n in order if gains[n] < 0]),
        )

    def _part(self, gaps: Floats) -> Part | None:
        if not (scored := int(np.isfinite(gaps).sum())):
            return None
        ci95 = interval(gaps, self.lemmas, seed=self.seed)
        return Part(gap=float(np.nanmean(gaps)), ci95=ci95, scored=scored)

    def _parts(
        self, gaps: Floats, groups: Sequence[str | None], names: Sequence[str]
    ) -> dict[str, Part]:
        parts = {
            name: self._part(np.where([group == name for group in groups], gaps, np.nan))
            for name in dict.fromkeys(names)
        }
        return {name: part for name, part in parts.items() if part}

    def _examples(self, system: Scored, gaps: Floats, order: list[int]) -> tuple[Example, ...]:
        examples: dict[str, Example] = {}
        for number in order:
            if len(examples) == _EXAMPLES:
                break
            target = self.targets[number]
            ranked = sorted(
                zip(system.scores[number], target.candidates, strict=True),
                key=lambda pair: (-pair[0], pair[1].word),
            )
            example = Example(
                target=target,
                gap=float(gaps[number]),
                random_gap=float(self._random.gap[number]),
                ranking=tuple((c.word, c.weight or 0.0) for _, c in ranked),
            )
            examples.setdefault(target.lemma, example)
        return tuple(examples.values())

    def _signature(self, system: Scored) -> str:
        parts = {
            "dataset": self.dataset.name,
            "checksum": self.dataset.checksum[:12] or "none",
            "protocol": self.dataset.protocol,
            "ties": "expected",
            "ranker": f"{system.name} (oracle)" if system.oracle else system.name,
            "version": system.version or "none",
            "seed": self.seed,
            "cefrlp": __version__,
        }
        return "|".join(f"{name}:{value}" for name, value in parts.items())


def annotator_gaps(targets: Sequence[Target]) -> Floats:
    """For each target, the mean GAP of one annotator's labels against the sum of the others'."""
    gaps = np.full(len(targets), np.nan)
    for first in range(0, len(targets), 4096):
        weights, scores, owners = [], [], []
        for number, target in enumerate(targets[first : first + 4096], first):
            if not target.candidates[0].labels:
                continue
            labels = np.array([candidate.labels for candidate in target.candidates], dtype=float).T
            weights += list(labels.sum(axis=0) - labels)
            scores += list(labels)
            owners += [number] * len(labels)
        values = measure(weights, scores).gap
        defined = np.isfinite(values)
        numbers, groups = np.unique(np.array(owners, dtype=int)[defined], return_inverse=True)
        gaps[numbers] = np.bincount(groups, values[defined]) / np.bincount(groups)
    return gaps
