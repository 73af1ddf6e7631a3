"""`extract` and `select --targets 1000`, against a full spaCy parse of the same books.

    python benchmarks/extract_select.py MIRROR/openstax/*.tar.xz [--share 0.05]

The commands run whole, start-up included. spaCy is given only the sentences that `extract` kept,
with its model already loaded. With `--share` it parses that share of them, and its time is scaled.
"""

import argparse
import random
import resource
import subprocess
import sys
import time
from tempfile import TemporaryDirectory

from cefrlp.project import Project
from cefrlp.resources import load_spacy
from cefrlp.settings import new_settings
from cefrlp.store.sentences import read_sentences


def run(*arguments):
    start = time.perf_counter()
    command = [sys.executable, "-m", "cefrlp", *arguments]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+")
    parser.add_argument("--share", type=float, default=1.0)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        project = Project.create(folder, new_settings("thesaurus"))
        extracting = run("extract", *options.sources, "-p", folder)
        selecting = run("select", "--targets", "1000", "-p", folder)
        with project.reading() as db:
            texts = [sentence.text for sentence in read_sentences(db)]
        project.close()
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20
    nlp, sample = load_spacy(), random.Random(0).sample(texts, round(len(texts) * options.share))
    start = time.perf_counter()
    parsed = sum(len(doc.text.split()) for doc in nlp.pipe(sample))
    rate = parsed / (time.perf_counter() - start)
    words = sum(len(text.split()) for text in texts)
    print(f"extract {extracting:.1f} s, select {selecting:.1f} s, at most {peak:.2f} GiB")
    print(f"full parse of the {words:,} words kept: {words / rate:.0f} s, at {rate:,.0f} words/s")
    print(f"{words / rate / (extracting + selecting):.1f} times faster")


if __name__ == "__main__":
    main()
