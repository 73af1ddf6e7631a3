"""One reading of a sentence, shared by all its candidates.

A row holds the sentence and then each candidate's pieces, which take the target's positions.
The sentence attends only to itself. A candidate attends to itself and to the sentence without the
target. It costs a piece or two, where a sentence of its own would cost twenty or more.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch

from .passages import Passage, padded

_ROW_PIECES = 160  # attention costs the square of this
_SENTENCE, _PADDING = 0, -1


@dataclass(slots=True)
class Row:
    """For each piece: its id, position, owner, and the first of the sentence's that it replaces."""

    original: Passage
    ids: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    owners: list[int] = field(default_factory=list)
    replaces: list[int] = field(default_factory=list)
    spans: list[slice] = field(default_factory=list)  # of the candidates' words

    def __post_init__(self) -> None:
        self._extend(self.original.ids, 0, _SENTENCE)

    def add(self, passage: Passage) -> None:
        """A mended "a" or "an" goes with the candidate."""
        own = self.original.left
        pairs = enumerate(zip(own, passage.left, strict=False))
        differing = (n for n, (a, b) in pairs if a != b and len(own) == len(passage.left))
        first = next(differing, len(own))
        self._extend(passage.left[first : len(own)] + passage.word, first, len(self.spans) + 1)
        self.spans.append(slice(len(self.ids) - len(passage.word), len(self.ids)))

    def _extend(self, ids: Sequence[int], first: int, owner: int) -> None:
        self.ids += ids
        self.positions += range(first, first + len(ids))
        self.owners += [owner] * len(ids)
        self.replaces += [first] * len(ids)


def rows_of(original: Passage, substituted: Sequence[Passage]) -> Iterator[Row]:
    row = Row(original)
    for passage in substituted:
        if len(row.ids) >= _ROW_PIECES:
            yield row
            row = Row(original)
        row.add(passage)
    if row.spans:
        yield row


def read_rows(model: Any, rows: Sequence[Row], pad: int) -> Sequence[torch.Tensor]:
    """The states of the embeddings and of each layer, each (rows, pieces, width)."""
    device = model.device
    positions = padded([row.positions for row in rows], 0, device)
    owners = padded([row.owners for row in rows], _PADDING, device)
    replaces = padded([row.replaces for row in rows], 0, device)
    ends = torch.tensor([row.original.span.stop for row in rows], device=device)

    # (rows, attending, attended)
    replaced = (positions[:, None] >= replaces[..., None]) & (positions < ends[:, None])[:, None]
    sees = (owners[..., None] == owners[:, None]) | ((owners == _SENTENCE)[:, None] & ~replaced)
    mask = torch.where(sees, 0.0, -1e9).to(model.dtype)[:, None]

    # RoBERTa and its kin count positions from after the padding token's id.
    offset = getattr(getattr(model, "embeddings", None), "padding_idx", -1) + 1
    if mpnet := model.config.model_type == "mpnet":
        model.encoder.compute_position_bias = lambda _: _mpnet_bias(model.encoder, positions)
    try:
        states: Sequence[torch.Tensor] = model(
            input_ids=padded([row.ids for row in rows], pad, device),
            position_ids=positions + offset,
            attention_mask=mask,
            output_hidden_states=True,
        ).hidden_states
    finally:
        if mpnet:
            del model.encoder.compute_position_bias
    return states


def _mpnet_bias(encoder: Any, positions: torch.Tensor) -> torch.Tensor:
    """(rows, heads, attending, attended). transformers' own ignores `position_ids`."""
    buckets = encoder.relative_position_bucket(positions[:, None] - positions[..., None])
    bias: torch.Tensor = encoder.relative_attention_bias(buckets)
    return bias.permute(0, 3, 1, 2).contiguous()
