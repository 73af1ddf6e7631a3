"""`llm[:local]@MODEL`: a language model that rates candidates, or proposes substitutes."""

from collections.abc import Sequence
from itertools import islice
from statistics import fmean

from cefrlp.llm import prompts
from cefrlp.llm.asking import Asker, open_model
from cefrlp.records import Target
from cefrlp.scoring.cache import digest


class _Prompted:
    fitted_on = None  # nobody can say which benchmarks a language model has read
    remembers = True

    def __init__(
        self,
        *,
        variant: str | None,
        weights: str | None,
        seed: int,
        device: str | None = None,
        cache: bool = True,
    ) -> None:
        self.asker = Asker(open_model(variant, weights, seed, device), cache=cache)
        self.version = f"{self.asker.model.version}/prompts-{digest(prompts.WORDING)[:6]}"

    @property
    def requests(self) -> dict[str, int]:
        return dict(self.asker.counts)


class PromptedRanker(_Prompted):
    def requests_needed(self, targets: Sequence[Target]) -> int:
        return self.asker.needed([q for target in targets for q in prompts.ratings(target)])

    def score(self, targets: Sequence[Target]) -> list[list[float]]:
        """Candidates that got no rating tie, at the mean of their target's others."""
        questions = [prompts.ratings(target) for target in targets]
        answers = iter(self.asker.ask([question for some in questions for question in some]))
        scores = []
        for target, some in zip(targets, questions, strict=True):
            rated = {
                w: r for answer in islice(answers, len(some)) for w, r in (answer or {}).items()
            }
            mean = fmean(rated.values() or [0.0])
            scores.append([rated.get(candidate.word, mean) for candidate in target.candidates])
        return scores


class PromptedGenerator(_Prompted):
    def requests_needed(self, targets: Sequence[Target]) -> int:
        return self.asker.needed(list(map(prompts.substitutes, targets)))

    def generate(self, targets: Sequence[Target]) -> list[list[str]]:
        return [words or [] for words in self.asker.ask(list(map(prompts.substitutes, targets)))]
