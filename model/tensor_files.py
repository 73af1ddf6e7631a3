"""safetensors files with a versioned JSON description: weights, pairs and checkpoints."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from cefrlp.errors import InputError, check_format
from cefrlp.files.atomic import atomic

FORMAT = 2  # which added the pairs' factors, and three settings of a run
_KEY = "cefrlp"
_SCALE = ":scale"


def write_tensors(file: Path, tensors: Mapping[str, Tensor], description: dict[str, Any]) -> None:
    plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    data = save(plain, {_KEY: json.dumps({"format": FORMAT, **description})})
    with atomic(file) as partial:
        partial.write_bytes(data)


def read_description(file: Path, kind: str) -> dict[str, Any]:
    try:
        with safe_open(file, "pt") as stored:
            description: dict[str, Any] = json.loads(stored.metadata()[_KEY])
            check_format(file, kind, description.get("format"), FORMAT)
    except (SafetensorError, KeyError, TypeError, ValueError, AttributeError):
        raise InputError(file, f"this is cut off, or is not a cefrlp {kind}.") from None
    return description


def read_tensors(file: Path, kind: str) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """A file's tensors, with int8 matrices as floats again, and its description."""
    description = read_description(file, kind)
    with safe_open(file, "pt") as stored:
        tensors = {name: stored.get_tensor(name).clone() for name in stored.keys()}  # noqa: SIM118
    for name in [name.removesuffix(_SCALE) for name in tensors if name.endswith(_SCALE)]:
        tensors[name] = tensors[name] * tensors.pop(name + _SCALE)
    return tensors, description


def as_int8(tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Each float matrix as int8 with a scale for each row, at a quarter of the size."""
    packed = dict(tensors)
    for name, tensor in tensors.items():
        if tensor.ndim == 2 and tensor.is_floating_point():
            scale = tensor.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
            packed[name], packed[name + _SCALE] = (tensor / scale).round().to(torch.int8), scale
    return packed
