"""The mechanics, on tiny encoders with random weights."""

import string
from dataclasses import replace

import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from cefrlp.errors import CefrlpError
from cefrlp.model.encoder.checkpoints import load_encoder, load_masked_model
from cefrlp.model.encoder.comparing import Comparer
from cefrlp.model.encoder.masking import MaskedModel
from cefrlp.model.encoder.movement import MovementComparer
from cefrlp.model.encoder.passages import Passage, passages_of
from cefrlp.model.encoder.rankers import VARIANTS
from cefrlp.model.encoder.sharing import read_rows, rows_of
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
    shared, exact = (Comparer(load_encoder(folder, torch.float32), exact=e) for e in (False, True))
    target = toy.target("We saw a dog in the yard .", 3, ["dog", "cat", "owl"])
    assert shared.shares
    [scores] = shared.score([target])
    assert scores == pytest.approx(exact.score([target])[0], abs=1e-4)
    assert scores[0] == pytest.approx(1) and max(scores[1:]) < 0.99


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
    assert together[2][2] == pytest.approx(alone[0][0], abs=1e-4)
    assert ranker.fitted_on == ""


@pytest.mark.parametrize(("kind", "head"), [("Roberta", "ForMaskedLM"), ("MPNet", "Model")])
def test_our_own_pass_gives_what_transformers_gives(tmp_path, kind, head):
    folder = save(tmp_path, kind, head=head)
    theirs = getattr(transformers, kind + head).from_pretrained(folder)
    ours = Transformer(tmp_path, torch.device("cpu"), torch.float32)
    passage, other = Passage((0, *range(5, 30)), (40,), (41, 42, 2)), (50, 51)
    short, whole = ours.read([(0, 7, 2), passage.ids])
    expected = theirs(torch.tensor([passage.ids]), output_hidden_states=True)
    assert short.states.shape == (3, 3, 16)
    assert torch.allclose(whole.states, torch.stack(expected.hidden_states, 2)[0], atol=1e-4)
    if kind == "Roberta":
        predicted = ours.predict(whole.states[:, -1])
        assert torch.allclose(predicted, expected.logits[0].log_softmax(-1), atol=1e-4)
    [row] = rows_of(passage, [passage, replace(passage, word=other)])
    shared = torch.stack(read_rows(theirs.base_model, [row], 1), 2)[0, len(passage.ids) :]
    inserts = [
        Insert(word, passage.span.start, passage.span.stop) for word in (passage.word, other)
    ]
    assert torch.allclose(ours.read_inserts([whole], [inserts], 2)[0], shared, atol=1e-4)


@pytest.mark.parametrize(("kind", "head"), [("Roberta", "ForMaskedLM"), ("MPNet", "Model")])
def test_our_own_pass_stays_on_its_device(tmp_path, kind, head):
    """The meta device, like a GPU, refuses a tensor that was left on the CPU."""
    save(tmp_path, kind, head=head)
    network = Transformer(tmp_path, torch.device("meta"), torch.float32)
    readings = network.read([(0, 7, 8, 2)])
    [states] = network.read_inserts(readings, [[Insert((9, 10), 1, 2)]], 2)
    assert states.is_meta and states.shape == (2, 3, 16)
    assert kind == "MPNet" or network.predict(states[:, -1]).is_meta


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


def test_a_word_moves_nothing_in_its_own_place(bert):
    [scores] = MovementComparer(load_encoder(bert, torch.float32)).score([DOG])
    [words] = Comparer(load_encoder(bert, torch.float32), exact=True).score([DOG])
    assert scores[0] == pytest.approx(3, abs=1e-4)
    assert all(score - word < 1.9999 for score, word in zip(scores[1:], words[1:], strict=True))


def test_masked_fit_is_the_model_s_log_probability(bert):
    checkpoint = load_masked_model(bert, torch.float32)
    inputs = checkpoint.tokeniser("We saw a [MASK] in the yard.", return_tensors="pt")
    expected = checkpoint.model(**inputs).logits[0, 4].log_softmax(0)[PIECES.index("cat")]
    assert MaskedModel(checkpoint).score([DOG])[0][1] == pytest.approx(float(expected), abs=1e-4)


def test_only_the_wide_variant_reads_the_neighbours(bert):
    placed = replace(DOG, before=("The owl saw.",), after=("The cat saw.",))
    narrow, wide = (find_ranker(f"encoder{variant}@{bert}") for variant in ("", ":wide"))
    assert narrow.score([placed]) == narrow.score([DOG])
    assert wide.score([placed]) != wide.score([DOG])
    assert wide.score([placed])[0][0] == pytest.approx(1, abs=1e-2)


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
