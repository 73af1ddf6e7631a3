"""From an encoder's float32 weights to int8 ones, and the ONNX graphs that run them.

Each row of a product's input gets a scale of its own, so no piece's state depends on what else is
read. A few channels are far larger than the rest, so each channel is first divided by the root of
its largest value on a sample of text, and its weights are multiplied by that.
"""

from pathlib import Path

import numpy as np
import torch
from onnx import TensorProto, helper
from onnx.parser import parse_model
from torch import Tensor

from cefrlp.resources.indexes import Arrays

from .floats import FloatLayers
from .pieces import Vocabulary
from .transformer import Transformer

_LARGEST_WEIGHT = 63  # with a full byte, AVX2's sum of two products would overflow
_AT_A_TIME = 256
_SAMPLE = (
    "The committee faced a serious problem, and nobody knew how to solve it.",
    "In 1874, Dr. Okafor (a chemist from Lagos) measured how quickly salts dissolve in cold water.",
    '"Why didn\'t you ring me?" she asked, pulling on her muddy boots.',
    "Prices rose by 3.5% last year; wages, however, barely moved.",
    "Both hot and cold.",
    "Cells that lack this enzyme cannot repair their membranes, so they swell and eventually burst",
    "i think the second film was much funnier than the first one !",
    "Los niños jugaban tranquilamente junto al río mientras anochecía.",
)


class _Watched(FloatLayers):
    largest: dict[str, Tensor]

    def linear(self, name: str, x: Tensor) -> Tensor:
        self.largest[name] = x.abs().amax(0)
        return super().linear(name, x)


def quantised(folder: Path, depth: int) -> Arrays:
    arrays = _weights_and_graphs(folder, depth)  # whose floats are freed before these copies
    for part in [name.removeprefix("0.") for name in arrays if name.startswith("0.")]:
        arrays[f"layers.{part}"] = np.stack([arrays.pop(f"{n}.{part}") for n in range(depth)])
    return arrays


def _weights_and_graphs(folder: Path, depth: int) -> Arrays:
    layers, vocabulary = _Watched(folder, depth, torch.device("cpu")), Vocabulary(folder)
    layers.largest = {}
    sentences = [vocabulary.place(text, 0, 1).ids for text in _SAMPLE]
    if vocabulary.mask is not None:
        sentences += [(*ids[:4], vocabulary.mask, *ids[5:]) for ids in sentences[:4]]
    last = Transformer(layers, depth).read(sentences).states[-1]
    if "head.dense" in layers.affines:
        layers.logits(last)

    tensors = {"positions": layers.positions.clone()}
    tensors["words"], tensors["word_scales"] = _rounded(layers.words, 1, 127)
    for name, (weight, bias) in layers.affines.items():
        if name in layers.largest:
            largest = layers.largest[name]
            root = largest.clamp(min=largest.median().clamp(min=1e-6)).sqrt()
            rows, tensors[f"{name}_scales"] = _rounded(weight, root, _LARGEST_WEIGHT)
            weight, tensors[f"{name}_channels"] = rows.T, 1 / root
        # A view would keep the whole file of floats in memory.
        tensors |= {
            f"{name}_weight": weight.clone(memory_format=torch.contiguous_format),
            f"{name}_bias": bias.clone(),
        }
    arrays = {name: tensor.contiguous().numpy() for name, tensor in tensors.items()}
    if layers.relative_bias is not None:
        arrays["relative_bias"] = layers.relative_bias.copy()
    graphs = _graphs(layers.heads, layers.words.shape[1], layers.epsilon)
    for name, prefix in (("embedding", ""), ("layer", "0."), ("head", "head.")):
        model = parse_model(graphs[name])
        for each in [each for each in model.graph.input if prefix + each.name in arrays]:
            model.graph.input.remove(each)
            model.graph.initializer.append(_constant(each.name, arrays[prefix + each.name]))
        arrays[f"{name}_graph"] = np.frombuffer(model.SerializeToString(), np.uint8)
    return arrays


def _constant(name: str, like: np.ndarray) -> TensorProto:
    """Its values are given when the graph is loaded, so that one graph serves every layer."""
    kind = helper.np_dtype_to_tensor_dtype(like.dtype)
    return TensorProto(
        name=name, data_type=kind, dims=like.shape, data_location=TensorProto.EXTERNAL
    )


def _rounded(rows: Tensor, factors: Tensor | int, largest: int) -> tuple[Tensor, Tensor]:
    """Of the rows times the factors. A few rows at a time take little memory."""
    rounded, scales = torch.empty_like(rows, dtype=torch.int8), torch.empty(len(rows))
    for some in (slice(first, first + _AT_A_TIME) for first in range(0, len(rows), _AT_A_TIME)):
        own = rows[some] * factors
        scales[some] = own.abs().amax(1).clamp(min=1e-12) / largest
        rounded[some] = (own / scales[some, None]).round_()
    return rounded, scales


def _graphs(heads: int, width: int, epsilon: float) -> dict[str, str]:
    size = width // heads

    def product(name: str, x: str) -> str:
        inputs = f"{x}, {name}_channels, {name}_weight, {name}_scales, {name}_bias"
        return f"{name} = own.Product({inputs})"

    def norm(name: str, x: str) -> str:
        return f"LayerNormalization <epsilon = {epsilon:.1e}> ({x}, {name}_weight, {name}_bias)"

    def weights(products: tuple[str, ...], norms: tuple[str, ...]) -> str:
        names = [f"int8[?, ?] {name}_weight" for name in products]
        names += [f"float[?] {name}_{part}" for name in products for part in ("channels", "scales")]
        names += [f"float[?] {name}_weight" for name in norms]
        return ", ".join([*names, *(f"float[?] {name}_bias" for name in (*products, *norms))])

    products = ("projection", "mixing", "widening", "narrowing")
    graphs = {
        "embedding": f"""(float[?, ?] x, {weights((), ("norm",))}) => (float[?, ?] y) {{
            y = {norm("norm", "x")}
        }}""",
        "layer": f"""(
            float[?, ?] x, float[?, ?] memory, int64[?, ?] queries,
            int64[?, ?] keys, float[?, ?, ?, ?] bias, int64[?] cells, int64[?] wanted,
            {weights(products, ("attention_norm", "output_norm"))}
        ) => (float[?, ?] y, float[?, ?] own)
        <
            int64[2] parts = {{{width}, {2 * width}}}, int64[2] flat = {{-1, {width}}},
            int64[4] by_head = {{0, 0, -1, {size}}}
        > {{
            {product("projection", "x")}
            query, own = Split <axis = 1> (projection, parts)
            seen = Concat <axis = 0> (memory, own)
            query_rows = Gather(query, queries)
            seen_rows = Gather(seen, keys)
            query_heads = Reshape(query_rows, by_head)
            seen_heads = Reshape(seen_rows, by_head)
            q = Transpose <perm = [2, 0, 1, 3]> (query_heads)
            kv = Transpose <perm = [2, 0, 1, 3]> (seen_heads)
            k, v = Split <axis = 0, num_outputs = 2> (kv)
            scores = com.microsoft.FusedMatMul <transB = 1, alpha = {size**-0.5:.9e}> (q, k)
            biased = Add(scores, bias)
            shares = Softmax(biased)
            by_heads = MatMul(shares, v)
            by_rows = Transpose <perm = [1, 2, 0, 3]> (by_heads)
            padded = Reshape(by_rows, flat)
            attended = Gather(padded, cells)
            {product("mixing", "attended")}
            before = Gather(x, wanted)
            first_sum = Add(before, mixing)
            middle = {norm("attention_norm", "first_sum")}
            {product("widening", "middle")}
            wide = Gelu(widening)
            {product("narrowing", "wide")}
            second_sum = Add(middle, narrowing)
            y = {norm("output_norm", "second_sum")}
        }}""",
        "head": f"""(
            float[?, ?] x, {weights(("dense", "vocabulary"), ("norm",))}
        ) => (float[?, ?] vocabulary) {{
            {product("dense", "x")}
            bent = Gelu(dense)
            normed = {norm("norm", "bent")}
            {product("vocabulary", "normed")}
        }}""",
    }
    return {name: f"{_HEADER} {name} {text} {_PRODUCT}" for name, text in graphs.items()}


_HEADER = '<ir_version: 9, opset_import: ["": 20, "com.microsoft": 1, "own": 1]>'
_PRODUCT = """
<domain: "own", opset_import: ["": 20, "com.microsoft": 1]>
Product (x, channels, weight, scales, bias) => (y) {
    across = Constant <value_ints = [1]> ()
    one = Constant <value_float = 1.0> ()
    steps = Constant <value_float = 127.0> ()
    least = Constant <value_float = 1e-12> ()
    middle = Constant <value = uint8 {128}> ()
    even = Mul(x, channels)
    highest = ReduceMax(even, across)
    lowest = ReduceMin(even, across)
    deepest = Neg(lowest)
    largest = Max(highest, deepest, least)
    step = Div(largest, steps)
    row_steps = Squeeze(step, across)
    count = Shape(row_steps)
    middles = Expand(middle, count)
    bytes = QuantizeLinear <axis = 0> (even, row_steps, middles)
    sums = com.microsoft.MatMulIntegerToFloat(bytes, weight, one, scales, middle)
    scaled = Mul(sums, step)
    y = Add(scaled, bias)
}"""
