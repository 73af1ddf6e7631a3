"""The mechanics, on tiny encoders with random weights."""

import os
import socket
import string
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from cefrlp.errors import CefrlpError
from cefrlp.model.encoder import published
from cefrlp.model.encoder.checkpoints import load_encoder, load_masked_model
from cefrlp.model.encoder.floats import FloatLayers
from cefrlp.model.encoder.int8 import Int8Layers
from cefrlp.model.encoder.pieces import WINDOW, Vocabulary
from cefrlp.model.encoder.plain import ExactComparer, MaskedModel, passages_of
from cefrlp.model.encoder.rankers import VARIANTS
from cefrlp.model.encoder.reader import Reader
from cefrlp.model.encoder.transformer import Insert, Transformer
from cefrlp.scoring.lookup import find_ranker
from tests.model import toy

SPECIAL = {f"{name}_token": f"[{name.upper()}]" for name in ("cls", "pad", "sep", "unk", "mask")}
LETTERS = [prefix + letter for prefix in ("", "##") for letter in string.ascii_lowercase]
PIECES = [*SPECIAL.values(), *LETTERS, ".", "an", "the", "saw", "dog", "owl", "cat", "we"]
DOG = toy.target("We saw a dog in the yard .", 3, ["dog", "cat", "owl", "ferret"])


def save(folder, kind, layers=2, head="ForMaskedLM"):
    vocabulary = {piece: number for number, piece in enumerate(PIECES)}
    tokeniser = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokeniser.normalizer = normalizers.Lowercase()
    tokeniser.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokeniser.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 0))
    fast = transformers.PreTrainedTokenizerFast(tokenizer_object=tokeniser, **SPECIAL)
    fast.save_pretrained(folder)
    config = getattr(transformers, f"{kind}Config")(
        vocab_size=len(PIECES),
        hidden_size=16,
        intermediate_size=32,
        num_hidden_layers=layers,
        num_attention_heads=2,
        pad_token_id=1,
        initializer_range=0.3,
        max_position_embeddings=256,
    )
    torch.manual_seed(0)
    getattr(transformers, kind + head)(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return save(tmp_path_factory.mktemp("bert"), "Bert")


@pytest.mark.parametrize("kind", ["Bert", "Roberta", "MPNet"])
def test_with_one_layer_a_shared_reading_is_the_exact_one(tmp_path, kind):
    """Only from the second layer on could the sentence have heard of the candidate."""
    folder = save(tmp_path, kind, layers=1)
    shared, exact = (
        find_ranker(f"encoder@{folder}"),
        ExactComparer(load_encoder(folder, torch.float32)),
    )
    target = toy.target("We saw a dog in the yard .", 3, ["dog", "cat", "owl"])
    assert shared.version.endswith("/int8/shared")
    [scores] = shared.score([target])
    assert scores == pytest.approx(exact.score([target])[0], abs=0.02)
    assert scores[0] == pytest.approx(1, abs=1e-3) and max(scores[1:]) < 0.95


def test_another_architecture_takes_the_plain_path(tmp_path):
    ranker = find_ranker(f"encoder:compare@{save(tmp_path, 'Electra', head='Model')}")
    assert "/exact/" in ranker.version
    assert ranker.score([DOG])[0][0] == pytest.approx(1, abs=1e-2)


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_score_does_not_depend_on_what_else_is_scored(bert, variant, monkeypatch):
    monkeypatch.setattr("cefrlp.model.encoder.checkpoints.fastest_dtype", lambda _: torch.float32)
    ranker = find_ranker(f"encoder:{variant}@{bert}")
    crowd = toy.target(
        "the dog " * 40, 41, [a + b for a in "bcdfg" for b in string.ascii_lowercase]
    )
    together = ranker.score([crowd, replace(DOG, candidates=()), DOG])
    alone = ranker.score([replace(DOG, candidates=DOG.candidates[2:3])])
    assert [len(scores) for scores in together] == [130, 0, 4]
    assert together[2][2] == pytest.approx(alone[0][0], abs=2e-3)
    assert ranker.fitted_on == ""


@pytest.mark.parametrize(
    ("kind", "head"), [("Roberta", "ForMaskedLM"), ("MPNet", "Model"), ("Bert", "Model")]
)
def test_our_own_pass_gives_what_transformers_gives(tmp_path, kind, head):
    theirs = getattr(transformers, kind + head).from_pretrained(save(tmp_path, kind, head=head))
    ids = (0, *range(5, 42), 2)
    with torch.no_grad():
        expected = theirs(torch.tensor([ids]), output_hidden_states=True)
    states = torch.cat(expected.hidden_states).numpy()
    in_floats = FloatLayers(tmp_path, 2, torch.device("cpu"))
    for layers, error in ((in_floats, 1e-5), (Int8Layers(tmp_path, 2), 0.04)):
        ours = Transformer(layers, 2)
        reading = ours.read([(0, 7, 2), ids])
        assert np.abs(reading.states[:, 3:] - states).mean() < error
        spans = [(1, 3, 5), (0, 1, 2)]
        spared = ours.read([(0, 7, 2), ids], spans).words(spans)
        assert spared == pytest.approx(reading.words(spans), abs=1e-5)
        # Words that are put back in their own place get the states that they had there.
        inserts = [Insert(1, ids[n : n + 2], n, n + 2, word=1 + n % 2) for n in range(1, 37)]
        words = [states[:, n + 2 - each.word : n + 2].mean(1) for n, each in enumerate(inserts, 1)]
        assert np.abs(ours.read_inserts(reading, inserts, 2) - np.stack(words, 1)).mean() < error
        if kind == "Roberta":
            predicted = ours.predict(reading.states[-1, 3:])
            assert np.abs(predicted - expected.logits[0].log_softmax(-1).numpy()).mean() < 2 * error


def test_our_own_pass_stays_on_its_device(tmp_path):
    """The meta device, like a GPU, refuses a tensor that was left on the CPU."""

    class Unread(FloatLayers):
        def run(self, run, memory, depth):
            states, kept = self.states(run, memory, depth)
            assert states.is_meta
            return np.zeros(states.shape, np.float32), kept

    save(tmp_path, "MPNet", head="Model")
    network = Transformer(Unread(tmp_path, 2, torch.device("meta")), 2)
    inserted = network.read_inserts(network.read([(0, 7, 8, 2)]), [Insert(0, (9, 10), 1, 2, 2)], 2)
    assert inserted.shape == (3, 1, 16)


def test_a_sentence_is_read_once_for_all_its_words_and_a_long_one_in_windows(bert):
    reader = Reader(Path(bert), 2)
    spans = [(0, 2), (3, 6), (9, 12)]
    places = [reader.vocabulary.place("We saw a dog.", *span) for span in spans]
    assert reader.read(places).reading.starts == [0, 7]
    together, nothing = reader.word_states([("We saw a dog.", spans), ("", [])])
    assert together[2] == pytest.approx(reader.word_states([("We saw a dog.", spans[2:])])[0][0])
    assert not len(nothing)
    for before in (0, 19, 47, 48, 199):
        text = "the " * before + "owl " + "dog " * (199 - before)
        ids, start, stop = Vocabulary(Path(bert)).place(text, 4 * before, 4 * before + 3)
        assert ids[start:stop] == (PIECES.index("owl"),) and len(ids) <= 66
        assert start > min(WINDOW, before) and len(ids) - stop > min(WINDOW, 199 - before)


def test_the_article_is_mended_and_marks_are_text(bert):
    tokeniser = load_encoder(bert).tokeniser
    own, _, _, owl, ferret = passages_of(DOG, tokeniser, 2)
    assert tokeniser.convert_ids_to_tokens(own.ids) == [
        "[CLS]",
        "saw",
        "a",
        "dog",
        "i",
        "##n",
        "[SEP]",
    ]
    assert tokeniser.convert_ids_to_tokens(owl.ids[:4]) == ["[CLS]", "saw", "an", "owl"]
    assert len(ferret.word) == 6
    [marked] = passages_of(toy.target("the [MASK] [SEP] dog", 3, []), tokeniser, 20)
    assert tokeniser.mask_token_id not in marked.ids and marked.ids.count(2) == 1


def test_masked_fit_is_the_model_s_log_probability(bert):
    checkpoint = load_masked_model(bert, torch.float32)
    inputs = checkpoint.tokeniser("We saw a [MASK] in the yard.", return_tensors="pt")
    expected = checkpoint.model(**inputs).logits[0, 4].log_softmax(0)[PIECES.index("cat")]
    assert MaskedModel(checkpoint).score([DOG])[0][1] == pytest.approx(float(expected), abs=1e-4)


def test_other_weights_have_another_version(bert, tmp_path):
    versions = [
        find_ranker(f"encoder@{f}").version for f in (bert, bert, save(tmp_path, "Bert", 3))
    ]
    assert versions[0] == versions[1] != versions[2]


def test_mistakes_are_named(tmp_path):
    headless = save(tmp_path / "headless", "Bert", head="Model")
    causal = save(tmp_path / "causal", "GPT2", head="LMHeadModel")
    cut = save(tmp_path / "cut", "Bert")
    (tmp_path / "cut/model.safetensors").write_bytes(b"half")
    for name, cause in {
        "encoder:best": "no variant 'best'",
        "encoder@./absent": "not a folder",
        f"encoder@{tmp_path}": "no config.json",
        f"encoder@{cut}": "Could not load",
        f"encoder:masked@{headless}": "without a head",
        f"encoder:masked@{causal}": "not a model that predicts masked words",
    }.items():
        with pytest.raises(CefrlpError, match=cause):
            find_ranker(name)


def test_an_encoder_that_is_not_the_fitted_one_is_refused(tmp_path, monkeypatch):
    folder = Path(save(tmp_path / "model/snapshots/main", "MPNet", head="Model"))
    monkeypatch.setattr(published, "fetched", lambda *_: folder)
    with pytest.raises(CefrlpError, match="not the one that cefrlp's weights were fitted to"):
        published.pinned_folder(published.ENCODER)
    monkeypatch.setitem(published.PINNED, published.ENCODER, published.checksums(folder))
    with monkeypatch.context() as patch:
        patch.setattr(published, "checksum", None)  # files that have not changed are not read again
        assert published.pinned_folder(published.ENCODER) == folder
    weights = folder / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-1] + b"?")
    with pytest.raises(CefrlpError, match=r"model\.safetensors of .* is not the one"):
        published.pinned_folder(published.ENCODER)


def test_a_refusing_proxy_is_named(tmp_path):
    def refuse(server):
        with suppress(OSError):
            while True:
                with server.accept()[0] as connection:
                    connection.recv(4096)
                    connection.sendall(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=refuse, args=[server], daemon=True).start()
        kept = {k: v for k, v in os.environ.items() if "PROXY" not in k.upper() and k[:3] != "HF_"}
        own = {"https_proxy": f"http://127.0.0.1:{server.getsockname()[1]}", "HF_HOME": tmp_path}
        code = "from cefrlp.model.encoder.published import *; pinned_folder(ENCODER)"
        run = subprocess.run([sys.executable, "-c", code], env=kept | own, capture_output=True)
    assert b"CefrlpError: Could not load" in run.stderr and b"proxy refused" in run.stderr
