"""How little a candidate moves the other pieces' states, weighted by attention."""

from collections.abc import Sequence

import torch
from torch import Tensor

from cefrlp.records import Target

from .checkpoints import Checkpoint
from .comparing import Comparer, cosines
from .passages import Passage, model_inputs, passages_of

# The others move several times less than the word itself. On dev data, 1 to 8 did about as well.
_WEIGHT = 2


class MovementComparer(Comparer):
    """The word's own cosine, plus the other pieces', each by how much it attends to the target."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__(checkpoint, exact=True)
        self.model.set_attn_implementation("eager")  # the fused kernels keep no attention
        self.version += "/movement"

    @torch.inference_mode()
    def score(self, targets: Sequence[Target]) -> list[list[float]]:
        return [self._score(passages_of(target, self.tokeniser, self.window)) for target in targets]

    def _score(self, passages: list[Passage]) -> list[float]:
        states = self.read(passages)
        words = cosines([s[p.span].mean(0) for s, p in zip(states, passages, strict=True)])
        original, *others = passages
        attention, before = self._attention(original), _rest(states[0], original)
        scores = []
        for word, passage, after in zip(words, others, states[1:], strict=True):
            # A mended article can be a piece more or less; the pieces nearest the word line up.
            left = min(len(passage.left), len(original.left))
            right = min(len(passage.right), len(original.right))
            own = slice(len(original.left) - left, len(original.left) + right)
            moved = _rest(after, passage)[len(passage.left) - left :][: left + right]
            same = torch.cosine_similarity(before[own], moved, dim=-1).mean(-1)
            shares = torch.nn.functional.normalize(attention[own], p=1, dim=0)
            scores.append(word + _WEIGHT * float(same @ shares))
        return scores

    def _attention(self, passage: Passage) -> Tensor:
        """From each other piece to the word, averaged over layers and heads."""
        inputs = model_inputs([passage.ids], self.tokeniser, self.model.device)
        layers = torch.cat(self.model(**inputs, output_attentions=True).attentions).float()
        return _rest(layers.mean((0, 1))[:, passage.span].sum(1), passage)


def _rest(values: Tensor, passage: Passage) -> Tensor:
    return torch.cat([values[: len(passage.left)], values[passage.span.stop : len(passage.ids)]])
