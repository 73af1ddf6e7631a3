"""Fetches the models that tests use: `make models`. The tests themselves stay offline."""

from huggingface_hub import snapshot_download

import cefrlp
from cefrlp.model.encoder.published import ENCODER, MASKED_MODEL, PINNED, pinned_folder
from tests import real_data  # noqa: F401  (which finds the mirror)

CAUSAL_MODEL = "distilbert/distilgpt2"
MODELS = (ENCODER, MASKED_MODEL, CAUSAL_MODEL)
FILES = ["*config.json", "model.safetensors", "tokenizer*", "vocab.*", "merges.txt", "special_*"]

if __name__ == "__main__":
    for name in MODELS:
        snapshot_download(name, allow_patterns=FILES)
    for name in PINNED:
        pinned_folder(name)
    # This builds the indexes and the int8 copies, which each of pytest's workers would else build.
    cefrlp.suggest("They purchased a house.", "purchased", ranker="encoder")
