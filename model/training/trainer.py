"""The training loop: steps, progress, checkpoints, and stopping in good order."""

import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from datetime import timedelta
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from cefrlp.errors import CefrlpError, InputError
from cefrlp.progress import notice

from ..tensor_files import read_tensors, write_tensors
from .hardware import Hardware
from .minibatches import Minibatch, Minibatches
from .objective import NegativeSampling
from .optimiser import Optimiser
from .presets import Runtime, Schedule

_REPORT_SECONDS = 15


@dataclass
class Progress:
    """How far a run has come. `cpu_seconds` is the first process's."""

    steps: int = 0
    tokens: int = 0
    seconds: float = 0
    cpu_seconds: float = 0
    held_out_loss: float | None = None
    finished: bool = False


def check_same_run(file: Path, stored: dict[str, Any], wanted: dict[str, Any]) -> None:
    """Refuse to carry on, or write over, a run that other settings began."""
    stored = asdict(Schedule()) | stored
    if changed := [
        f"{k} was {stored.get(k)}, not {v}" for k, v in wanted.items() if stored.get(k) != v
    ]:
        raise InputError(
            file,
            f"another run made this ({'; '.join(changed)}). "
            "Give the same settings, or choose another folder, or delete this file.",
        )


class Trainer:
    """Trains whatever in `objective` requires a gradient."""

    def __init__(
        self, objective: NegativeSampling, batches: Minibatches, hardware: Hardware
    ) -> None:
        self.objective = objective.to(hardware.device)
        self.batches = replace(batches, rank=hardware.rank, processes=hardware.processes)
        self.hardware = hardware
        self.optimiser = Optimiser(objective, batches.schedule)
        self.progress = Progress()
        self.interrupted = False
        self._total = batches.total_tokens

    def remaining(self) -> Iterator[Minibatch]:
        return self.hardware.feed(self.batches.from_step(self.progress.steps))

    def step(self, batch: Minibatch) -> Tensor:
        """One update. It reads nothing back from the device, so the host runs ahead."""
        with self.hardware.autocast():
            loss: Tensor = self.objective(batch)
        loss.backward()
        self.hardware.add_gradients(self.optimiser.parameters.values())
        self.optimiser.step(self.progress.tokens / self._total)
        self.progress.steps += 1
        self.progress.tokens += batch.tokens
        return loss.detach()

    def run(self, runtime: Runtime, checkpoint: Path, settings: dict[str, Any]) -> Progress:
        """Carry on from `checkpoint` to the end, the time budget or a signal, and save there."""
        self._resume(checkpoint, settings)
        budget = math.inf if runtime.minutes is None else runtime.minutes * 60
        began = saved = time.monotonic()
        self._lap = began, time.process_time(), self.progress.tokens
        loss, examples = torch.zeros((), device=self.hardware.device), 0
        with self._noting_signals():
            for batch in self.remaining():
                loss += self.step(batch)
                examples += batch.examples
                now = time.monotonic()
                # Clocks and signals differ between processes; they must all decide alike.
                signalled, stop, save, report = self.hardware.add(
                    self.interrupted,
                    now - began >= budget,
                    now - saved >= runtime.checkpoint_minutes * 60,
                    now - self._lap[0] >= _REPORT_SECONDS,
                )
                self.interrupted |= bool(signalled)
                if signalled or stop:
                    break
                if report:
                    self._report(self.hardware.add(float(loss))[0] / max(examples, 1))
                    loss, examples = loss.zero_(), 0
                if save:
                    self._save(checkpoint, settings)
                    saved = time.monotonic()
            self.progress.finished = self.progress.tokens >= self._total
            self._save(checkpoint, settings)
        return self.progress

    @torch.no_grad()
    def held_out_loss(self) -> float | None:
        """The mean loss of an example that no step reads; `None` if the corpus is too small."""
        loss, examples = 0.0, 0
        for batch in self.hardware.feed(self.batches.held_out()):
            with self.hardware.autocast():
                loss += float(self.objective(batch))
            examples += batch.examples
        return self.hardware.add(loss)[0] / examples if examples else None

    def _resume(self, checkpoint: Path, settings: dict[str, Any]) -> None:
        if checkpoint.exists():
            tensors, description = read_tensors(checkpoint, "checkpoint")
            check_same_run(checkpoint, description["settings"], settings)
            for name, tensor in self.optimiser.state.items():
                tensor.copy_(tensors[name])
            self.progress = Progress(**description["progress"])
            self._say(f"Resuming at step {self.progress.steps:,}")
        steps = self.hardware.add(self.progress.steps, self.progress.steps**2)
        if not math.isclose(steps[0] ** 2, steps[1] * self.hardware.processes):
            raise InputError(
                checkpoint, "the machines see different checkpoints; share the folder."
            )

    def _save(self, checkpoint: Path, settings: dict[str, Any]) -> None:
        self._end_lap()
        if not all(p.isfinite().all() for p in self.optimiser.parameters.values()):
            raise CefrlpError("Training diverged. Begin again with a lower --learning-rate.")
        self.progress.held_out_loss = loss = self.held_out_loss()
        if self.hardware.rank == 0:
            description = {"settings": settings, "progress": asdict(self.progress)}
            write_tensors(checkpoint, self.optimiser.state, description)
        held_out = "" if loss is None else f"; held-out loss {loss:.4f}"
        self._say(f"Saved step {self.progress.steps:,}{held_out}")

    def _end_lap(self) -> float:
        """Add the time since the last lap to the progress, and return that lap's tokens/s."""
        before, self._lap = self._lap, (time.monotonic(), time.process_time(), self.progress.tokens)
        seconds, cpu_seconds, tokens = (b - a for a, b in zip(before, self._lap, strict=True))
        self.progress.seconds += seconds
        self.progress.cpu_seconds += cpu_seconds
        return tokens / max(seconds, 1e-9)

    def _report(self, loss: float) -> None:
        speed, done = self._end_lap(), min(self.progress.tokens, self._total)
        left = timedelta(seconds=round((self._total - done) / speed))
        self._say(f"{done / self._total:6.1%}  loss {loss:.4f}  {speed:,.0f} tokens/s  {left} left")

    def _say(self, message: str) -> None:
        if self.hardware.rank == 0:
            notice(message)

    @contextmanager
    def _noting_signals(self) -> Iterator[None]:
        """Let Ctrl-C, or a scheduler's SIGTERM, wait for the step in hand and a checkpoint."""

        def note(*_: object) -> None:
            self.interrupted = True

        main = threading.current_thread() is threading.main_thread()
        signals = (signal.SIGINT, signal.SIGTERM) if main else ()
        before = {number: signal.signal(number, note) for number in signals}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)
