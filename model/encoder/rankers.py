"""`encoder[:variant][@NAME_OR_FOLDER]`."""

from cefrlp.errors import CefrlpError
from cefrlp.protocols import Ranker

from .combiner import Combiner

VARIANTS = ("compare", "exact", "movement", "wide", "masked")


def encoder(
    *, variant: str | None, weights: str | None, seed: int, device: str | None = None
) -> Ranker:
    """The combiner; or, given a variant or a model of the user's choice, an untrained ranker."""
    if variant not in (None, *VARIANTS):
        raise CefrlpError(f"encoder has no variant {variant!r}; give {', '.join(VARIANTS)}.")
    if variant is None and weights is None:
        return Combiner(device=device)
    from .variants import untrained  # only these need transformers, which is slow to import

    return untrained(variant, weights, device)
