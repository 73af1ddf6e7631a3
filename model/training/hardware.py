"""Devices, precision, and the processes that `torchrun` starts."""

import ctypes
import os
import platform
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass

import torch
from torch import Tensor, distributed

from cefrlp.errors import CefrlpError

from .batches import Batch
from .recipes import Precision, Runtime

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h


def choose_device(name: str = "auto") -> torch.device:
    """`auto` is CUDA, else MPS, else the CPU. Under `torchrun`, each process has its own GPU."""
    counts = {"cuda": torch.cuda.device_count(), "mps": torch.backends.mps.is_available(), "cpu": 1}
    if name == "auto":
        name = next(kind for kind, count in counts.items() if count)
    kind, _, number = name.partition(":")
    if kind not in counts or (number and not number.isdecimal()):
        raise CefrlpError(f"{name!r} is not a device; give auto, cpu, mps, cuda or cuda:N.")
    index = int(number or os.environ.get("LOCAL_RANK", "0")) if kind == "cuda" else 0
    if index >= counts[kind]:
        raise CefrlpError(f"PyTorch {torch.__version__} finds no {kind}:{index} on this machine.")
    return torch.device(kind, index) if kind == "cuda" else torch.device(kind)


def has_fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


@dataclass(frozen=True)
class Hardware:
    """This process's device, and its place among the others."""

    device: torch.device
    bfloat16: bool
    rank: int = 0
    processes: int = 1

    @contextmanager
    def autocast(self) -> Iterator[None]:
        """oneDNN has no bfloat16 LSTM for a CPU without the instructions; PyTorch's own does."""
        emulated = (
            self.bfloat16 and self.device.type == "cpu" and not has_fast_bfloat16(self.device)
        )
        with (
            torch.backends.mkldnn.flags(enabled=False, allow_tf32=None)
            if emulated
            else nullcontext(),
            torch.autocast(self.device.type, torch.bfloat16, enabled=self.bfloat16),
        ):
            yield

    def feed(self, batches: Iterator[Batch]) -> Iterator[Batch]:
        """Batches on the device. For CUDA, a thread builds and pins the next one meanwhile."""
        if self.device.type != "cuda":
            yield from (batch.map(lambda tensor: tensor.to(self.device)) for batch in batches)
            return
        pinned = (batch.map(Tensor.pin_memory) for batch in batches)
        with ThreadPoolExecutor(
            1, initializer=torch.cuda.set_device, initargs=(self.device,)
        ) as pool:
            ahead = pool.submit(next, pinned, None)
            while batch := ahead.result():
                ahead = pool.submit(next, pinned, None)
                yield batch.map(lambda tensor: tensor.to(self.device, non_blocking=True))

    def add_gradients(self, parameters: Iterable[Tensor]) -> None:
        """Give every process the sum of all their gradients."""
        if self.processes > 1:
            gradients = [p.grad for p in parameters if p.grad is not None]
            for work in [distributed.all_reduce(g, async_op=True) for g in gradients]:
                work.wait()

    def add(self, *numbers: float) -> list[float]:
        """Each number summed over the processes. This goes by the CPU, so no GPU is waited for."""
        sums = torch.tensor(numbers, dtype=torch.float64)
        if self.processes > 1:
            distributed.all_reduce(sums)
        return sums.tolist()


@contextmanager
def hardware_for(runtime: Runtime) -> Iterator[Hardware]:
    """Join the other processes, if any, and explain running out of memory."""
    device = choose_device(runtime.device)
    bfloat16 = runtime.precision == Precision.BFLOAT16 or (
        runtime.precision == Precision.AUTO and has_fast_bfloat16(device)
    )
    if device.type == "cuda":
        torch.cuda.set_device(device)
    elif device.type == "cpu":
        keep_freed_memory()
    rank, processes = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
    joining = processes > 1 and not distributed.is_initialized()
    if joining:
        distributed.init_process_group("cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo")
    try:
        yield Hardware(device, bfloat16, rank if processes > 1 else 0, processes)
    except (RuntimeError, MemoryError) as error:
        marks = ("out of memory", "can't allocate memory", "ALLOC_FAILED")
        if not isinstance(error, MemoryError) and not any(mark in str(error) for mark in marks):
            raise
        raise CefrlpError(
            f"Out of memory on {device}. Lower --batch-tokens. If that is not enough, choose a "
            "smaller --preset, or in post-training raise --min-count."
        ) from None
    finally:
        if joining:
            distributed.destroy_process_group()


def keep_freed_memory() -> None:
    """Have glibc reuse a step's buffers; it would return them, and fault them in again."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 2**30)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**30)
