"""spaCy's tagger and parser, arranged for millions of sentences.

The weights, transitions and rules are spaCy's, and so are the parses. The arithmetic is PyTorch's,
since spaCy's own has no fast kernel for many processors; and what the pipeline does again for each
token is done here once for each distinct word.
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
import torch
from spacy.attrs import DEP, HEAD, ORTH
from spacy.language import Language
from spacy.symbols import expl
from spacy.tokens import Doc
from torch import Tensor
from torch.nn.functional import embedding_bag, layer_norm, pad

from ..products import linear
from .dependencies import Parse, lemma_of, one_sentence

_BATCH_SENTENCES = 128
_REMEMBERED = 1_500_000

# A token's text, tag and arc, and whether it follows an expletive `there`. These decide its lemma
# and part of speech, except in a few contractions such as `gonna`.
_Reading = tuple[int, int, int, bool]


class BulkParser:
    """Parses with the parts of `nlp`, which must be `en_core_web_sm`."""

    def __init__(self, nlp: Language) -> None:
        self._nlp = nlp
        self._pipes: dict[str, Any] = dict(nlp.pipeline)
        network = self._pipes["tok2vec"].model
        self._embed = network.get_ref("embed")
        self._encode = _Encoder(network.get_ref("encode"))
        self._tagger = _parameters(self._pipes["tagger"].model.get_ref("softmax"), "W", "b")
        self._attach = _Transitions(self._pipes["parser"])
        self._known: dict[_Reading, tuple[str, int]] = {}

    def parse(self, sentences: Sequence[Sequence[str]]) -> Parse:
        rows = np.concatenate([*self._rows(sentences)])
        words, deps, heads, tags = rows.T
        after_there = np.roll(deps == expl, 1)
        columns = (column.tolist() for column in (words, tags, deps, after_there))
        readings = list(zip(*columns, strict=True))
        if len(self._known) > _REMEMBERED:
            self._known.clear()
        new = [reading for reading in dict.fromkeys(readings) if reading not in self._known]
        for start in range(0, len(new), _BATCH_SENTENCES):
            self._learn(new[start : start + _BATCH_SENTENCES])
        lemmas, pos = zip(*map(self._known.__getitem__, readings), strict=True)
        return Parse(lemmas, np.array(pos), deps, heads.astype(np.int64) + np.arange(len(rows)))

    def _rows(self, sentences: Sequence[Sequence[str]]) -> Iterator[np.ndarray]:
        """For each token: its text, its arc, the distance to its head, and its tag's index."""
        ids = {word: i for i, word in enumerate(dict.fromkeys(chain.from_iterable(sentences)))}
        embedded = torch.from_numpy(self._embed.predict([one_sentence(self._nlp, [*ids])])[0])
        for start in range(0, len(sentences), _BATCH_SENTENCES):
            batch = sentences[start : start + _BATCH_SENTENCES]
            tokens = embedded[np.array([ids[word] for sentence in batch for word in sentence])]
            states = self._encode(tokens, [len(sentence) for sentence in batch])
            docs = [one_sentence(self._nlp, sentence) for sentence in batch]
            self._attach(docs, states)
            arcs = np.concatenate([doc.to_array([ORTH, DEP, HEAD]) for doc in docs])
            tags = linear(states, *self._tagger).numpy().argmax(1)
            yield np.column_stack([arcs, tags.astype(np.uint64)])

    def _learn(self, readings: Sequence[_Reading]) -> None:
        """Put each reading after a word of its own, and run the pipeline's rules."""
        strings, labels = self._nlp.vocab.strings, self._pipes["tagger"].labels
        tokens = []
        for word, tag, dep, after_there in readings:
            tokens.append(("there", "EX", "expl") if after_there else (",", ",", "punct"))
            tokens.append((strings[word], labels[tag], strings[dep]))
        words, tags, deps = map(list, zip(*tokens, strict=True))
        doc = Doc(self._nlp.vocab, words, tags=tags, deps=deps, heads=list(range(len(words))))
        doc = self._pipes["lemmatizer"](self._pipes["attribute_ruler"](doc))
        for reading, token in zip(readings, list(doc)[1::2], strict=True):
            self._known[reading] = lemma_of(token), token.pos


def _parameters(layer: Any, *names: str) -> list[Tensor]:
    return [torch.tensor(layer.get_param(name)) for name in names]


class _Encoder:
    """Residual layers, each a maxout over a token and its two neighbours."""

    def __init__(self, network: Any) -> None:
        layers = list(network.walk(order="dfs_pre"))
        maxouts = [_parameters(each, "W", "b") for each in layers if each.name == "maxout"]
        norms = [_parameters(each, "G", "b") for each in layers if each.name == "layernorm"]
        # A maxout's pieces go first, so that the maximum is taken over whole rows.
        self._layers = [
            (weight.transpose(0, 1).flatten(0, 1), bias.T.flatten(), *norm)
            for (weight, bias), norm in zip(maxouts, norms, strict=True)
        ]

    def __call__(self, tokens: Tensor, lengths: list[int]) -> Tensor:
        """States [N, W]. Sentences lie in one column, too far apart to see each other."""
        gap, width = len(self._layers), tokens.shape[1]
        sentence = np.repeat(np.arange(len(lengths)), lengths)
        at = torch.from_numpy(np.arange(len(tokens)) + gap * (sentence + 1))
        states = tokens.new_zeros(int(at[-1]) + 1 + gap, width).index_copy_(0, at, tokens)
        for weight, bias, scale, shift in self._layers:
            windows = pad(states, (0, 0, 1, 1)).flatten().unfold(0, 3 * width, width)
            largest = linear(windows.contiguous(), weight, bias).unflatten(1, (-1, width)).amax(1)
            states += layer_norm(largest, [width], scale, shift, eps=1e-8)
        return states.index_select(0, at)


class _Transitions:
    """The greedy parser: a maxout over a few tokens of each state scores its next move."""

    def __init__(self, parser: Any) -> None:
        self._parser = parser
        narrow, lower, upper = map(parser.model.get_ref, ("tok2vec", "lower", "upper"))
        self._narrow = _parameters(narrow.layers[-1], "W", "b")
        weight, bias, absent = _parameters(lower, "W", "b", "pad")
        self._features, self._units = weight.shape[:2]
        self._weight = weight.transpose(1, 2).flatten(0, 2)
        self._bias, self._absent = bias.T.flatten(), absent.transpose(2, 3).flatten(1)
        self._upper = _parameters(upper, "W", "b")

    def __call__(self, docs: list[Doc], states: Tensor) -> None:
        # What each token adds as each feature; an absent token, whose index is -1, comes first.
        terms = linear(pad(linear(states, *self._narrow), (0, 0, 1, 0)), self._weight)
        terms[:1] = self._absent
        terms = terms.view(len(terms) * self._features, -1)
        features = np.arange(self._features) + self._features
        everyone = waiting = self._parser.moves.init_batch(docs)
        # The step's own sums are not used, so it is given one token to work them out for.
        step = self._parser.model.predict([Doc(docs[0].vocab, ["_"])])
        while waiting:
            rows = torch.from_numpy(step.get_token_ids(waiting) * self._features + features)
            sums = embedding_bag(rows, terms, mode="sum").add_(self._bias)
            hidden = torch.maximum(*sums.split(self._units, 1))
            scores = torch.nn.functional.linear(hidden, *self._upper)
            waiting = self._parser.transition_states(waiting, scores.numpy())
        self._parser.set_annotations(docs, everyone)
