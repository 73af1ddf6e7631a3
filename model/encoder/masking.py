"""Masked-word fit: how likely a masked language model finds a candidate in the target's place."""

from collections.abc import Sequence
from dataclasses import replace

import torch

from cefrlp.records import Target

from .checkpoints import Checkpoint
from .passages import ODDS_OF_AN, Passage, batches, model_inputs, passages_of

WINDOW = 24  # pieces either side


class MaskedModel:
    """One reading serves all of a target's candidates; two, where some need "a" and some "an"."""

    fitted_on = ""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._model, self._tokeniser = checkpoint.model, checkpoint.tokeniser
        self.version = checkpoint.version

    @torch.inference_mode()
    def score(self, targets: Sequence[Target]) -> list[list[float]]:
        """The mean log-probability of each candidate's pieces under one mask."""
        groups = [passages_of(target, self._tokeniser, WINDOW)[1:] for target in targets]
        blanks: dict[Passage, list[Passage]] = {}
        for group in groups:
            for passage in group:
                blank = replace(passage, word=(self._tokeniser.mask_token_id,))
                blanks.setdefault(blank, []).append(passage)
        masked, found = list(blanks), {}
        for numbers in batches([len(blank.ids) for blank in masked]):
            batch = [masked[n] for n in numbers]
            for blank, predicted in zip(batch, self._predict(batch).numpy(), strict=True):
                article = self._last_piece(blank.left)
                for passage in blanks[blank]:
                    mean = float(predicted[list(passage.word)].mean())
                    found[passage] = mean + ODDS_OF_AN * (article == "an")
        return [[found[passage] for passage in group] for group in groups]

    def _last_piece(self, ids: Sequence[int]) -> str:
        piece: str = self._tokeniser.decode(ids[-1:], clean_up_tokenization_spaces=False)
        return piece.strip().lower()

    def _predict(self, blanks: list[Passage]) -> torch.Tensor:
        """Log-probabilities, (blanks, vocabulary)."""
        rows, masks = list(range(len(blanks))), [blank.span.start for blank in blanks]

        def keep_masks(_model: object, _inputs: object, output: dict[str, torch.Tensor]) -> None:
            """Spares the head, a third of the work, all the other pieces."""
            output["last_hidden_state"] = output["last_hidden_state"][rows, masks][:, None]

        inputs = model_inputs([blank.ids for blank in blanks], self._tokeniser, self._model.device)
        with self._model.base_model.register_forward_hook(keep_masks):
            logits: torch.Tensor = self._model(**inputs).logits
        return logits[:, 0].float().log_softmax(-1).cpu()
