"""The untrained rankers, which take any Hugging Face encoder."""

from collections.abc import Sequence
from dataclasses import replace

from cefrlp.protocols import Ranker
from cefrlp.records import Target

from .checkpoints import load_encoder, load_masked_model
from .comparing import Comparer
from .masking import MaskedModel
from .movement import MovementComparer
from .published import ENCODER, MASKED_MODEL


class WideComparer(Comparer):
    """Reads the neighbouring sentences too, where a dataset has them."""

    window = 64

    def score(self, targets: Sequence[Target]) -> list[list[float]]:
        return super().score([_widened(target) for target in targets])


def _widened(target: Target) -> Target:
    text = " ".join([*target.before, target.text, *target.after])
    shift = sum(len(sentence) + 1 for sentence in target.before)
    return replace(target, text=text, start=target.start + shift, end=target.end + shift)


def untrained(variant: str | None, name: str | None, device: str | None) -> Ranker:
    if variant == "masked":
        return MaskedModel(load_masked_model(name or MASKED_MODEL, device=device))
    checkpoint = load_encoder(name or ENCODER, device=device)
    if variant == "movement":
        return MovementComparer(checkpoint)
    if variant == "wide":
        return WideComparer(checkpoint)
    return Comparer(checkpoint, exact=variant == "exact")
