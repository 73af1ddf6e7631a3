"""The fast path's layers in int8, by ONNX Runtime: twice as fast as float32, on any processor.

The weights are quantised once into the cache, and laid out for the processor as they are loaded.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime

from cefrlp.english.moby import Floats
from cefrlp.resources.indexes import Arrays, load_index

from .published import FILES, cache_name
from .transformer import Run


class Int8Layers:
    """Each call keeps to its own thread, and several threads may call at once."""

    precision = "int8"

    def __init__(self, folder: Path, depth: int) -> None:
        def build() -> Arrays:
            from .quantising import quantised

            return quantised(folder, depth)

        makers = (Path(__file__).with_name(name) for name in ("quantising.py", "floats.py"))
        name = f"encoder-{cache_name(folder)}-{depth}"
        arrays = load_index(name, [*(folder / file for file in FILES), *makers], build)
        # Nothing keeps the index open, or its weights would be in memory twice.
        self._words, self._word_scales, self._positions = (
            arrays[name].copy() for name in ("words", "word_scales", "positions")
        )
        bias = arrays.get("relative_bias")
        self.relative_bias: Floats | None = None if bias is None else bias.copy()
        norm = {name: arrays[name] for name in ("norm_weight", "norm_bias")}
        self._embedding = _session(arrays["embedding_graph"], norm)
        stacks, head = _under("layers.", arrays), _under("head.", arrays)
        self._layers = [
            _session(arrays["layer_graph"], {name: stack[n] for name, stack in stacks.items()})
            for n in range(depth)
        ]
        self._head = _session(arrays["head_graph"], head) if head else None

    def run(self, run: Run, memory: Sequence[Floats], depth: int) -> tuple[Floats, list[Floats]]:
        x = self._words[run.ids] * self._word_scales[run.ids, None]
        states = np.empty((depth + 1, *x.shape), np.float32)
        [states[0]] = self._embedding.run(None, {"x": x + self._positions[run.positions]})
        states[-1] = np.nan
        shared = dict(queries=run.queries, keys=run.keys, bias=run.bias)
        kept, nothing = [], np.zeros((0, 2 * x.shape[1]), np.float32)
        for n, layer in enumerate(self._layers[:depth]):
            wanted = run.wanted if n == depth - 1 else np.arange(len(x))
            inputs = dict(x=states[n], wanted=wanted, cells=run.cells[wanted], **shared)
            inputs["memory"] = memory[n] if memory else nothing
            states[n + 1, wanted], own = layer.run(None, inputs)
            if not memory:
                kept.append(own)
        return states, kept

    def logits(self, states: Floats) -> Floats:
        assert self._head is not None
        return np.asarray(self._head.run(None, {"x": np.ascontiguousarray(states)})[0])


def _under(prefix: str, arrays: Arrays) -> Arrays:
    return {name.removeprefix(prefix): a for name, a in arrays.items() if name.startswith(prefix)}


def _session(graph: np.ndarray, weights: Arrays) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    values = list(map(onnxruntime.OrtValue.ortvalue_from_numpy, weights.values()))
    options.add_external_initializers(list(weights), values)
    options.intra_op_num_threads = 1
    # The further levels fuse a sum with its norm, into a kernel that is several times slower.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.enable_mem_pattern = options.enable_cpu_mem_arena = False
    options.add_session_config_entry("session.use_env_allocators", "1")
    options.log_severity_level = 3
    _share_an_arena()
    onnxruntime.disable_telemetry_events()
    return onnxruntime.InferenceSession(graph.tobytes(), options, ["CPUExecutionProvider"])


@cache
def _share_an_arena() -> None:
    """One for all layers. Without it, each step's buffers are given back and faulted in again."""
    kind, place = onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, onnxruntime.OrtMemType.DEFAULT
    memory = onnxruntime.OrtMemoryInfo("Cpu", kind, 0, place)
    onnxruntime.create_and_register_allocator(memory, onnxruntime.OrtArenaCfg({}))
