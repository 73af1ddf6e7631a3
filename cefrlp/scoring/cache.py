"""What a system has answered, kept as it comes, so that long runs resume and splits share it."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from cefrlp.progress import notice
from cefrlp.resources import cache_dir

FORMAT = 2


def digest(question: object) -> str:
    return hashlib.sha256(json.dumps(question, default=repr).encode()).hexdigest()[:32]


class AnswerCache(dict[str, Any]):
    """One system's answers by `digest`. Trouble with the file costs time, and never the run."""

    def __init__(self, folder: str, system: object) -> None:
        self.path = cache_dir() / folder / f"format-{FORMAT}" / f"{digest(system)}.jsonl"
        self.usable = True
        with suppress(OSError), self.path.open("rb") as lines:
            for line in lines:
                with suppress(ValueError, TypeError):  # a line that a killed run left unfinished
                    self.update(json.loads(line))

    def keep(self, answers: Mapping[str, Any]) -> None:
        self.update(answers)
        try:
            if self.usable:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                with self.path.open("ab", buffering=0) as file:
                    file.write(f"\n{json.dumps(answers)}".encode())
        except OSError as error:
            self.usable = False
            notice(f"Going on without the cache, so this run cannot resume ({error}).")
