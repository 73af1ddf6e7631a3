"""RoBERTa and MPNet, run from their published weights, so that a sentence is read only once.

A sentence's keys and values are kept. Words that are put in its target's place later attend to
those, and cost only their own pieces. No sentence is padded, and only the layers that are used
are loaded. transformers can do none of this, and takes seconds to import.
"""

import hashlib
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors import safe_open
from torch import Tensor
from torch.nn import functional

from ..devices import has_fast_bfloat16
from ..products import linear

_PADDING_ID = 1  # both count positions from after it
_PARTS = {
    "roberta": ("self.query", "self.key", "self.value", "output.dense", "output.LayerNorm"),
    "mpnet": ("attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm"),
}
_BUCKETS, _FARTHEST = 32, 128  # of MPNet's relative positions
# oneDNN compiles a kernel for each shape of product, and keeps megabytes for it. So shapes are few.
_ROWS = 64

Affine = tuple[Tensor, Tensor]


class _Layer(NamedTuple):
    query_key_value: Affine
    attention_output: Affine
    attention_norm: Affine
    widening: Affine
    narrowing: Affine
    output_norm: Affine


class Insert(NamedTuple):
    """Pieces that stand in place of a sentence's from `start` to `stop`, and cannot see those."""

    ids: tuple[int, ...]
    start: int
    stop: int


@dataclass(slots=True)
class Reading:
    """A sentence that has been read. `states` is (pieces, the embedding and each layer, width)."""

    states: Tensor
    memory: list[Tensor] = field(repr=False)  # each layer's (key and value, heads, pieces, size)


class Transformer:
    def __init__(
        self, folder: Path, device: torch.device, dtype: torch.dtype, depth: int | None = None
    ) -> None:
        config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        kind, self.device, self.dtype = config["model_type"], device, dtype
        self._heads, self._epsilon = config["num_attention_heads"], config["layer_norm_eps"]
        layers: int = config["num_hidden_layers"]
        self.depth = min(depth or layers, layers)
        digest = hashlib.sha256()
        with safe_open(folder / "model.safetensors", "pt") as file:
            names = {name.removeprefix(f"{kind}."): name for name in file.keys()}  # noqa: SIM118

            def get(name: str) -> Tensor:
                tensor: Tensor = file.get_tensor(names[name])
                digest.update(tensor.flatten()[:64].float().numpy().tobytes())
                return tensor.to(device, dtype)

            def affine(*parts: str) -> Affine:
                weight, bias = ([get(f"{p}.{end}") for p in parts] for end in ("weight", "bias"))
                return (torch.cat(weight), torch.cat(bias)) if parts[1:] else (weight[0], bias[0])

            def layer(at: str) -> _Layer:
                *projections, output, norm = (f"{at}.attention.{part}" for part in _PARTS[kind])
                rest = (
                    f"{at}.{p}" for p in ("intermediate.dense", "output.dense", "output.LayerNorm")
                )
                return _Layer(affine(*projections), *map(affine, (output, norm, *rest)))

            self._words = get("embeddings.word_embeddings.weight")
            self._positions = get("embeddings.position_embeddings.weight")[_PADDING_ID + 1 :]
            self._norm = affine("embeddings.LayerNorm")
            self._layers = [layer(f"encoder.layer.{n}") for n in range(self.depth)]
            self._bias = get("encoder.relative_attention_bias.weight") if kind == "mpnet" else None
            if kind == "roberta":
                self._positions = (
                    self._positions + get("embeddings.token_type_embeddings.weight")[0]
                )
                self._head = affine("lm_head.dense"), affine("lm_head.layer_norm")
                self._head_bias = get("lm_head.bias")
        self.version = f"{digest.hexdigest()[:8]}/{str(dtype).removeprefix('torch.')}"

    def read(self, sentences: Sequence[Sequence[int]]) -> list[Reading]:
        places = [torch.arange(len(ids)) for ids in sentences]
        masks = [self._mask(own, own, None) for own in places]
        memories: list[list[Tensor]] = [[] for _ in sentences]
        states = self._run(sentences, places, masks, memories, self.depth, remember=True)
        return [Reading(*pair) for pair in zip(states, memories, strict=True)]

    def read_inserts(
        self, readings: Sequence[Reading], inserts: Sequence[Sequence[Insert]], depth: int
    ) -> list[Tensor]:
        """For each sentence, the states of its inserts' pieces end to end, up to a layer."""
        ids, places, masks = [], [], []
        for reading, own in zip(readings, inserts, strict=True):
            pieces = [
                (piece, each.start + offset, n, each.start, each.stop)
                for n, each in enumerate(own)
                for offset, piece in enumerate(each.ids)
            ]
            _, place, owner, start, stop = torch.tensor(pieces).T[..., None]
            sentence = torch.arange(len(reading.states))
            sees = torch.hstack([(sentence < start) | (sentence >= stop), owner == owner.T])
            ids.append([piece[0] for piece in pieces])
            places.append(place[:, 0])
            masks.append(self._mask(place[:, 0], torch.cat([sentence, place[:, 0]]), sees))
        memories = [reading.memory for reading in readings]
        return self._run(ids, places, masks, memories, min(depth, self.depth), remember=False)

    def predict(self, last_states: Tensor) -> Tensor:
        """A masked model's log-probabilities, (states, vocabulary)."""
        dense, norm = self._head
        states = self._normed(functional.gelu(_linear(last_states, *dense)), norm)
        return _linear(states, self._words, self._head_bias).float().log_softmax(-1)

    def _run(
        self,
        ids: Sequence[Sequence[int]],
        places: Sequence[Tensor],
        masks: Sequence[Tensor | None],
        memories: Sequence[list[Tensor]],
        depth: int,
        *,
        remember: bool,
    ) -> list[Tensor]:
        """The pieces of all the sentences go through each product together."""
        lengths = [len(own) for own in ids]
        pieces = torch.tensor([piece for own in ids for piece in own], device=self.device)
        x = self._words[pieces] + self._positions[torch.cat(list(places)).to(self.device)]
        states = [x := _filled_out(self._normed(x, self._norm))]
        count = len(pieces)
        for n, layer in enumerate(self._layers[:depth]):
            # (query, key and value; heads; pieces; size)
            projected = _linear(x, *layer.query_key_value).view(len(x), 3, self._heads, -1)
            parts = projected[:count].permute(1, 2, 0, 3).split(lengths, dim=2)
            attended = []
            for own, mask, memory in zip(parts, masks, memories, strict=True):
                if remember:
                    memory.append(seen := own[1:])
                else:
                    seen = torch.cat([memory[n], own[1:]], dim=2)
                found = functional.scaled_dot_product_attention(own[:1], seen[:1], seen[1:], mask)
                attended.append(found[0].transpose(0, 1))
            attended.append(projected[count:, 0])  # the filling, which nothing reads
            mixed = _linear(torch.cat(attended).flatten(1), *layer.attention_output)
            x = self._normed(mixed.add_(x), layer.attention_norm)
            wide = functional.gelu(_linear(x, *layer.widening))
            states.append(
                x := self._normed(_linear(wide, *layer.narrowing).add_(x), layer.output_norm)
            )
        return list(torch.stack(states, dim=1)[:count].split(lengths))

    def _normed(self, x: Tensor, norm: Affine) -> Tensor:
        return functional.layer_norm(x, x.shape[-1:], *norm, eps=self._epsilon)

    def _mask(self, attending: Tensor, attended: Tensor, sees: Tensor | None) -> Tensor | None:
        """What is added to the attention's scores, (1, heads or 1, attending, attended)."""
        mask = None if sees is None else torch.where(sees, 0.0, -1e9).to(self.device, self.dtype)
        if self._bias is None:
            return None if mask is None else mask[None, None]
        buckets = _buckets(attending[:, None] - attended).to(self.device)
        bias = self._bias[buckets].permute(2, 0, 1)[None]
        return (bias if mask is None else bias + mask).contiguous()


def _linear(inputs: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """In bfloat16, oneDNN's own layer gives the same numbers as PyTorch's way to it, and sooner."""
    if inputs.dtype is torch.bfloat16 and inputs.is_cpu and _has_onednn_bfloat16():
        outputs: Tensor = torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")
        return outputs
    return linear(inputs, weight, bias)


@cache
def _has_onednn_bfloat16() -> bool:
    return bool(torch.backends.mkldnn.is_available()) and has_fast_bfloat16(torch.device("cpu"))


def _filled_out(rows: Tensor) -> Tensor:
    return functional.pad(rows, (0, 0, 0, -len(rows) % _ROWS))


def _buckets(distances: Tensor) -> Tensor:
    """One for each short distance, and wider ones for longer; half for either direction."""
    half, exact, length = _BUCKETS // 2, _BUCKETS // 4, distances.abs()
    spread = (length.clamp(min=1) / exact).log() / math.log(_FARTHEST / exact) * (half - exact)
    far = (exact + spread.long()).clamp(max=half - 1)
    return (distances < 0) * half + torch.where(length < exact, length, far)
