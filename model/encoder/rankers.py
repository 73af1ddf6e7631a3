"""`encoder[:variant][@NAME_OR_FOLDER]`."""

from collections.abc import Sequence
from dataclasses import replace

from cefrlp.errors import CefrlpError
from cefrlp.protocols import Ranker
from cefrlp.records import Target

from .checkpoints import load_encoder, load_masked_model
from .combiner import Combiner, Signals
from .comparing import ENCODER, Comparer
from .masking import MASKED_MODEL, MaskedModel
from .movement import MovementComparer

VARIANTS = ("compare", "exact", "movement", "wide", "masked")


class WideComparer(Comparer):
    """Reads the neighbouring sentences too, where a dataset has them."""

    window = 64

    def score(self, targets: Sequence[Target]) -> list[list[float]]:
        return super().score([_widened(target) for target in targets])


def _widened(target: Target) -> Target:
    text = " ".join([*target.before, target.text, *target.after])
    shift = sum(len(sentence) + 1 for sentence in target.before)
    return replace(target, text=text, start=target.start + shift, end=target.end + shift)


def encoder(*, variant: str | None, weights: str | None, seed: int) -> Ranker:
    """The combiner; or, given a variant or a model of the user's choice, an untrained ranker."""
    if variant not in (None, *VARIANTS):
        raise CefrlpError(f"encoder has no variant {variant!r}; give {', '.join(VARIANTS)}.")
    if variant is None and weights is None:
        return Combiner(Signals())
    if variant == "masked":
        return MaskedModel(load_masked_model(weights or MASKED_MODEL))
    checkpoint = load_encoder(weights or ENCODER)
    if variant == "movement":
        return MovementComparer(checkpoint)
    if variant == "wide":
        return WideComparer(checkpoint)
    return Comparer(checkpoint, exact=variant == "exact")
