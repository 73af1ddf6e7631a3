"""A small real model: in this process, and behind `transformers serve` on loopback."""

import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
import requests
import torch
from huggingface_hub import try_to_load_from_cache

from cefrlp.analysis import bench
from cefrlp.llm import prompts
from cefrlp.llm.asking import Asker, open_model
from cefrlp.model.causal import LikelihoodRanker
from cefrlp.records import Label, Pos
from tests.conftest import absent
from tests.hub import CAUSAL_MODEL
from tests.scoring.made import dataset, target

TOKENS = ["The", "big", "house", "has", "twenty", "rooms", "."]
BIG = target(1, {"large": 2, "purple": 0, "under the weather": 0}, pos=Pos.ADJECTIVE, tokens=TOKENS)
TEMPLATE = (
    "{% for message in messages %}{{ message.role }}: {{ message.content }}\n{% endfor %}"
    "{% if add_generation_prompt %}assistant:{% endif %}"
)


@pytest.fixture(scope="module")
def folder():
    if not isinstance(file := try_to_load_from_cache(CAUSAL_MODEL, "model.safetensors"), str):
        absent(f"{CAUSAL_MODEL} is not in the cache; run make models")
    return file.removesuffix("/model.safetensors")


@pytest.fixture(scope="module")
def chat_folder(folder, tmp_path_factory):
    """The same weights as a chat model, which has a template for its messages."""
    chat = tmp_path_factory.mktemp("chat")
    for file in Path(folder).iterdir():
        (chat / file.name).symlink_to(file)
    (chat / "chat_template.jinja").write_text(TEMPLATE)
    return str(chat)


@pytest.mark.parametrize("kind", ["folder", "chat_folder"])
def test_a_local_model_always_replies_in_form(kind, request):
    model = open_model("local", request.getfixturevalue(kind), 0, "cpu")
    opening = model._opening(prompts.substitutes(BIG).prompt)
    assert opening.endswith("assistant:") == (kind == "chat_folder")
    asker = Asker(model)
    rated, labelled, words = asker.ask(
        [*prompts.ratings(BIG), *prompts.labels(BIG, "Judge."), prompts.substitutes(BIG)]
    )
    assert rated.keys() == labelled.keys() == {c.word for c in BIG.candidates}
    assert all(isinstance(label, Label) for label in labelled.values())
    assert words and all(word.isprintable() for word in words)
    assert (asker.counts["sent"], asker.counts["malformed"]) == (3, 0)


def test_likelihoods_are_those_of_a_plain_reading(folder):
    ranker = LikelihoodRanker(variant=None, weights=folder, seed=0, device="cpu")
    ranker._model.float()
    [scores] = ranker.score([BIG])
    plain = []
    for candidate in BIG.candidates:
        text = f"{BIG.text}\nIn other words: {BIG.text.replace('big', candidate.word)}"
        ids = torch.tensor([ranker._tokeniser.encode(text)])
        plain.append(-float(ranker._model(ids, labels=ids).loss) * (ids.shape[1] - 1))
    assert [s - scores[0] for s in scores] == pytest.approx([p - plain[0] for p in plain], abs=0.01)
    assert scores[0] == max(scores)


def test_the_client_against_a_real_server(chat_folder, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    serve = [sys.executable, "-m", "transformers.cli.transformers", "serve"]
    with (tmp_path / "log").open("w") as log:
        options = ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu"]
        server = subprocess.Popen([*serve, *options], stdout=log, stderr=log)
    try:
        while server.poll() is None:
            with suppress(requests.ConnectionError):
                requests.get(f"{url}/health", timeout=120)
                break
            time.sleep(0.2)
        assert server.poll() is None, (tmp_path / "log").read_text()
        spec = f"llm@{chat_folder}@{url}/v1"
        first, again = (bench(dataset(BIG), spec, thesaurus=False).results[0] for _ in "12")
    finally:
        server.kill()
        server.wait()
    # So small a model may well answer out of form. That is counted, and paid for only once.
    counts = first.requests
    assert counts["answered"] == 1 + min(1, counts["malformed"])
    assert counts["completion_tokens"] > 0
    assert ("sent" not in again.requests, again.gap) == (True, first.gap)
