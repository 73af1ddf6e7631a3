"""The fast path's layers in float32, by PyTorch: for a GPU, and to make the int8 ones from."""

import json
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors import safe_open
from torch import Tensor
from torch.nn import functional

from cefrlp.english.moby import Floats

from .transformer import Run

# The query, key, value, output and norm of a layer's attention, as the files name them.
_MPNET = ("attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm")
_BERT = ("self.query", "self.key", "self.value", "output.dense", "output.LayerNorm")


class FloatLayers:
    """`affines` has the weight and bias of each product and norm, as "3.widening"."""

    precision = "float32"

    def __init__(self, folder: Path, depth: int, device: torch.device) -> None:
        config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        self.heads: int = config["num_attention_heads"]
        self.epsilon: float = config["layer_norm_eps"]
        self.affines: dict[str, tuple[Tensor, Tensor]] = {}
        self._device, kind = device, config["model_type"]
        with safe_open(folder / "model.safetensors", "pt") as file:
            names = {_plain(name): name for name in file.keys()}  # noqa: SIM118

            def get(name: str) -> Tensor:
                tensor: Tensor = file.get_tensor(names[name])
                return tensor.float()

            def keep(name: str, *parts: str) -> None:
                found = ([get(f"{part}.{end}") for part in parts] for end in ("weight", "bias"))
                ends = (torch.cat(own) if own[1:] else own[0] for own in found)  # cat would copy
                self.affines[name] = next(ends).to(device), next(ends).to(device)

            self.words = get("embeddings.word_embeddings.weight").to(device)
            # All but BERT count positions from after the padding token's id.
            first = 0 if kind == "bert" else config.get("pad_token_id", 1) + 1
            positions = get("embeddings.position_embeddings.weight")[first:]
            if kind == "mpnet":
                table = get("encoder.relative_attention_bias.weight")
            else:
                positions = positions + get("embeddings.token_type_embeddings.weight")[0]
            self.relative_bias: Floats | None = table.T.numpy() if kind == "mpnet" else None
            self.positions = positions.to(device)
            keep("norm", "embeddings.LayerNorm")
            for n in range(depth):
                at, parts = f"encoder.layer.{n}", _MPNET if kind == "mpnet" else _BERT
                *projections, output, norm = (f"{at}.attention.{part}" for part in parts)
                keep(f"{n}.projection", *projections)
                keep(f"{n}.mixing", output)
                keep(f"{n}.attention_norm", norm)
                keep(f"{n}.widening", f"{at}.intermediate.dense")
                keep(f"{n}.narrowing", f"{at}.output.dense")
                keep(f"{n}.output_norm", f"{at}.output.LayerNorm")
            if depth == config["num_hidden_layers"] and "lm_head.dense.weight" in names:
                keep("head.dense", "lm_head.dense")
                keep("head.norm", "lm_head.layer_norm")
                self.affines["head.vocabulary"] = self.words, get("lm_head.bias").to(device)

    def run(self, run: Run, memory: Sequence[Tensor], depth: int) -> tuple[Floats, list[Tensor]]:
        states, kept = self.states(run, memory, depth)
        return states.cpu().numpy(), kept

    @torch.inference_mode()
    def states(self, run: Run, memory: Sequence[Tensor], depth: int) -> tuple[Tensor, list[Tensor]]:
        ids, positions, queries, keys, bias, cells, _ = (
            torch.from_numpy(array).to(self._device) for array in run
        )
        states = [x := self._normed("norm", self.words[ids] + self.positions[positions])]
        kept, width = [], x.shape[1]
        for n in range(depth):
            query, own = self.linear(f"{n}.projection", x).split([width, 2 * width], dim=1)
            kept.append(own)
            seen = torch.cat([memory[n], own]) if memory else own
            parts = (query[queries], *seen[keys].chunk(2, dim=2))
            # (heads, rows, pieces, size)
            q, k, v = (part.unflatten(2, (self.heads, -1)).permute(2, 0, 1, 3) for part in parts)
            mixed = ((q @ k.mT) * q.shape[3] ** -0.5 + bias).softmax(3) @ v
            mixed = mixed.permute(1, 2, 0, 3).reshape(-1, width)[cells]
            x = self._normed(f"{n}.attention_norm", x + self.linear(f"{n}.mixing", mixed))
            wide = functional.gelu(self.linear(f"{n}.widening", x))
            x = self._normed(f"{n}.output_norm", x + self.linear(f"{n}.narrowing", wide))
            states.append(x)
        return torch.stack(states), kept

    def logits(self, states: Floats) -> Floats:
        x = self.linear("head.dense", torch.from_numpy(states).to(self._device))
        x = self._normed("head.norm", functional.gelu(x))
        return self.linear("head.vocabulary", x).cpu().numpy()

    def linear(self, name: str, x: Tensor) -> Tensor:
        return functional.linear(x, *self.affines[name])

    def _normed(self, name: str, x: Tensor) -> Tensor:
        return functional.layer_norm(x, x.shape[-1:], *self.affines[name], eps=self.epsilon)


def _plain(name: str) -> str:
    """Without the prefix that a model with a head has, and with today's names for a norm's."""
    for prefix in ("bert.", "roberta.", "mpnet."):
        name = name.removeprefix(prefix)
    return name.replace(".gamma", ".weight").replace(".beta", ".bias")
