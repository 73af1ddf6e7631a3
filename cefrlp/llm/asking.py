"""Putting many questions to a language model, and never paying twice for a reply."""

import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from typing import Any

from cefrlp import plugins
from cefrlp.errors import CefrlpError, PromptRefusedError
from cefrlp.llm.prompts import Question
from cefrlp.plurals import counted
from cefrlp.progress import notice, track
from cefrlp.protocols import LanguageModel, Prompt
from cefrlp.scoring.cache import AnswerCache, digest

_AGAIN = "That is not the JSON object that was asked for. Reply with only that object, whole."
_MOST_REFUSALS = 5  # before any reply, after which the fault is hardly the prompts'


def open_model(
    variant: str | None, name: str | None, seed: int, device: str | None
) -> LanguageModel:
    """The model that `llm[:variant]@name` stands for."""
    if not name:
        raise CefrlpError("Name the model: llm@MODEL on a server, or llm:local@NAME_OR_FOLDER.")
    kind = plugins.load("language_models", variant or "endpoint")
    model: LanguageModel = kind(name, seed=seed, device=device)
    return model


class Asker:
    """A malformed reply is pointed out, and asked for once more. Each is kept as it comes."""

    def __init__(self, model: LanguageModel, *, cache: bool = True) -> None:
        self.model = model
        self._replies = AnswerCache("replies", model.identity)
        if not cache:
            self._replies.clear()
        self._lock = threading.Lock()
        self.counts: Counter[str] = Counter()  # of the last `ask`

    def needed(self, questions: Sequence[Question]) -> int:
        """The requests to send, if no further reply is malformed."""
        return len(self._open(questions))

    def ask(self, questions: Sequence[Question]) -> list[Any]:
        """What each reply says; `None` where the model refused, or was malformed twice."""
        waiting, before = self._open(questions), self.model.counts.copy()
        try:
            refusals = self._send(waiting)
        except CefrlpError as error:
            raise CefrlpError(f"{error} The replies so far are kept: run again to go on.") from None
        if refusals and not self._replies:
            raise CefrlpError(refusals[0])
        if refusals:
            notice(f"The model refused {counted(len(refusals), 'request')}. First: {refusals[0]}")
        outcomes = [list(self._attempts(question)) for question in questions]
        answers = [attempts[-1][1] for attempts in outcomes]
        tried = [
            pair for attempts in outcomes for pair in attempts if digest(pair[0]) in self._replies
        ]
        self.counts = self.model.counts - before
        self.counts.update(
            questions=len(questions),
            cached=len(questions) - len(waiting),
            malformed=sum(answer is None for _, answer in tried),
            refused=len(refusals),
            unanswered=answers.count(None),
        )
        return answers

    def _attempts(self, question: Question) -> Iterator[tuple[Prompt, Any]]:
        """Each prompt with its answer, up to the first that has one or is still to be sent."""
        prompt = question.prompt
        for _ in range(2):
            reply = self._replies.get(digest(prompt))
            yield prompt, (answer := None if reply is None else question.read(reply))
            if reply is None or answer is not None:
                return
            said = {"role": "assistant", "content": reply}, {"role": "user", "content": _AGAIN}
            prompt = replace(prompt, messages=(*prompt.messages, *said))

    def _next(self, question: Question) -> Prompt | None:
        *_, (prompt, _) = self._attempts(question)
        return None if digest(prompt) in self._replies else prompt

    def _open(self, questions: Sequence[Question]) -> list[Question]:
        return list({digest(q.prompt): q for q in questions if self._next(q)}.values())

    def _send(self, questions: Sequence[Question]) -> list[str]:
        stop, refusals, failures = threading.Event(), list[str](), list[CefrlpError]()

        def settle(question: Question) -> None:
            try:
                while not stop.is_set() and (prompt := self._next(question)):
                    reply = self.model.reply(prompt, stop)
                    with self._lock:
                        self._replies.keep({digest(prompt): reply})
            except PromptRefusedError as refusal:
                refusals.append(str(refusal))
                if len(refusals) >= _MOST_REFUSALS and not self._replies:
                    stop.set()
            except CefrlpError as error:
                failures.append(error)
                stop.set()

        # On an interruption too, the requests that are out are waited for, since they are paid.
        with ThreadPoolExecutor(self.model.workers) as pool:
            try:
                done = as_completed([pool.submit(settle, question) for question in questions])
                for future in track(done, f"Asking {self.model.version}", len(questions)):
                    future.result()
            finally:
                stop.set()
        if failures:
            raise failures[0]
        return refusals
