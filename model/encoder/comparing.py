"""Substitute and compare: how near a candidate's state is to the target's, in the same place."""

from collections.abc import Sequence
from itertools import chain

import torch

from cefrlp.records import Target

from .checkpoints import Checkpoint
from .passages import Passage, batches, model_inputs, passages_of
from .sharing import read_rows, rows_of


def middle_layers(depth: int) -> range:
    """4 to 8 of 12. Later layers serve the model's own task, and add nothing here."""
    last = min(depth, max(8, 2 * depth // 3))
    return range(last // 2, last + 1)


class Comparer:
    """The cosine of the two states, averaged over the middle layers. It removes the later ones.

    Candidates share one reading of the sentence (see `sharing`), unless `exact` is set or the
    architecture cannot do that: then each is read in a sentence of its own.
    """

    fitted_on = ""
    window = 20  # pieces either side

    def __init__(self, checkpoint: Checkpoint, *, exact: bool = False) -> None:
        self.model, self.tokeniser = checkpoint.model, checkpoint.tokeniser
        depth = self.model.config.num_hidden_layers
        self._layers = middle_layers(depth)
        for module in list(self.model.modules()):
            if isinstance(module, torch.nn.ModuleList) and len(module) == depth:
                del module[self._layers.stop - 1 :]
                break
        self.shares = not exact and self._can_share()
        self.version = f"{checkpoint.version}/{'shared' if self.shares else 'exact'}/{self.window}"

    @torch.inference_mode()
    def score(self, targets: Sequence[Target]) -> list[list[float]]:
        groups = [passages_of(target, self.tokeniser, self.window) for target in targets]
        return self._shared(groups) if self.shares else [self._exact(group) for group in groups]

    def _shared(self, groups: list[list[Passage]]) -> list[list[float]]:
        by_target = [list(rows_of(original, others)) for original, *others in groups]
        rows = list(chain(*by_target))
        found: list[list[float]] = [[] for _ in rows]
        for batch in batches([len(row.ids) for row in rows]):
            read = read_rows(self.model, [rows[n] for n in batch], self._pad)
            for n, states in zip(batch, self._middle(read), strict=True):
                spans = (rows[n].original.span, *rows[n].spans)
                found[n] = cosines([states[span].mean(0) for span in spans])
        parts = iter(found)
        return [[value for _ in own for value in next(parts)] for own in by_target]

    def _exact(self, passages: list[Passage]) -> list[float]:
        return cosines(self._words(passages))

    def _words(self, passages: list[Passage]) -> list[torch.Tensor]:
        """Each passage's word, (layers, width)."""
        return [s[p.span].mean(0) for s, p in zip(self.read(passages), passages, strict=True)]

    def read(self, passages: list[Passage]) -> list[torch.Tensor]:
        """Each passage's states, (pieces, layers, width), with any padding last."""
        found = {}
        for batch in batches([len(passage.ids) for passage in passages]):
            ids = [passages[n].ids for n in batch]
            inputs = model_inputs(ids, self.tokeniser, self.model.device)
            read = self.model(**inputs, output_hidden_states=True).hidden_states
            for n, states in zip(batch, self._middle(read), strict=True):
                found[n] = states
        return [found[n] for n in range(len(passages))]

    def _middle(self, read: Sequence[torch.Tensor]) -> torch.Tensor:
        """(rows, pieces, layers, width)"""
        return torch.stack([read[layer] for layer in self._layers], dim=2).float()

    @property
    def _pad(self) -> int:
        return self.tokeniser.pad_token_id or 0

    @torch.inference_mode()
    def _can_share(self) -> bool:
        """Whether a word, as its own candidate, gets the state that it has in a usual reading."""
        ids = tuple(self.tokeniser("The bright child read a long book by the river.").input_ids)
        probe = Passage(ids[:2], ids[2:3], ids[3:])
        [row] = rows_of(probe, [probe])
        try:
            [states] = self._middle(read_rows(self.model, [row], self._pad))
        except (TypeError, ValueError, RuntimeError, IndexError):  # no such mask or positions
            return False
        [cosine] = cosines([*self._words([probe]), states[row.spans[0]].mean(0)])
        return cosine > 0.999


def cosines(states: list[torch.Tensor]) -> list[float]:
    """Of the first state with each of the others."""
    stacked = torch.stack(states)
    return torch.cosine_similarity(stacked[:1], stacked[1:], dim=-1).mean(-1).tolist()
