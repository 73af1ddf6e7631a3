"""The default ranker and generator, with the real encoders."""

import subprocess
import sys
from collections import Counter

import pytest

import cefrlp
from cefrlp.analysis import bench
from cefrlp.candidates import evidence, thesaurus
from cefrlp.candidates.generator import CandidateGenerator
from cefrlp.candidates.scorer import load_scorer
from cefrlp.english.tagging import target_in
from cefrlp.model.encoder.combiner import (
    FEATURES,
    QUICK_FEATURES,
    QUICK_WEIGHTS,
    UNLIKELY_WEIGHTS,
    WEIGHTS,
)
from cefrlp.model.encoder.int8 import Int8Layers
from cefrlp.model.training.scorers import Plan
from cefrlp.scoring.lookup import find_ranker
from cefrlp.settings import new_settings
from cefrlp.settings.targets import CandidateSettings
from cefrlp.store.history import read_resources
from cefrlp.store.targets import read_targets
from recipes import candidate_scorer, combiner
from recipes.parts import labelled


def test_the_shipped_weights_take_todays_evidence_and_come_from_dev_data():
    shipped = {
        WEIGHTS: FEATURES,
        UNLIKELY_WEIGHTS: FEATURES,
        QUICK_WEIGHTS: QUICK_FEATURES,
        thesaurus.WEIGHTS: evidence.FEATURES,
    }
    for path, features in shipped.items():
        assert load_scorer(path).features == features
        assert set(load_scorer(path).fitted_on) == {"swords-dev", "ls-se-trial", "ls-cic-dev"}


def test_it_beats_the_thesaurus_and_owns_up_to_its_fitting(encoders, data):
    report = bench("ls-se-trial", ["encoder", "thesaurus"], sample=40, cache=False)
    results = {result.ranker: result for result in report.results}
    assert results["encoder"].gap > results["thesaurus"].gap + 5
    assert "encoder and thesaurus were fitted on ls-se-trial" in " ".join(report.warnings)


def words(sentence, word, **options):
    found = cefrlp.suggest(sentence, word, **options)
    assert found.ranker == "encoder"
    return [substitute.word for substitute in found.substitutes]


def test_suggestions_follow_the_sense(encoders):
    clever = {"smart", "clever", "intelligent"}
    assert clever & set(words("She was a bright student who passed every exam.", "bright", top=4))
    assert not clever & set(words("The bright lamp lit up the whole room.", "bright", top=4))


@pytest.mark.parametrize(
    ("sentence", "word", "opposites"),
    [
        ("The government ran a large deficit last year.", "deficit", {"surplus"}),
        ("The two events were unrelated.", "unrelated", {"similar", "related"}),
        ("The drought lasted all summer.", "drought", {"rain", "rainfall", "flood"}),
    ],
)
def test_an_opposite_is_never_first(encoders, sentence, word, opposites):
    assert words(sentence, word)[0] not in opposites


def test_the_masked_model_offers_what_no_thesaurus_has(encoders):
    assert words("She spent the evening vlogging about her trip.", "vlogging")


def test_a_new_project_selects_in_context_and_records_that(encoders, tmp_path):
    project = cefrlp.Project.create(tmp_path, new_settings(levels="estimates"))
    cefrlp.extract(project, "sample")
    assert cefrlp.select(project, targets=4).targets == 4
    with project.reading() as db:
        assert ("generator", "encoder") in [(r.role, r.name) for r in read_resources(db)]
        for target in read_targets(db):
            chances = [candidate.chance for candidate in target.candidates]
            assert chances == sorted(chances, reverse=True) and 3 <= len(chances) <= 16
    project.close()


def test_the_recipes_fit_what_they_read(encoders, data, tmp_path):
    targets = labelled.labelled_targets("swords-dev")[:8]
    lemmas = list(candidate_scorer.read_lemmas("swords-dev", targets))
    priors = [candidate_scorer.fit(lemmas, networks=2, epochs=40)] * labelled.FOLDS
    assert candidate_scorer.recall(lemmas, priors, 16) > 0.35
    read = list(combiner.read_targets("swords-dev", targets))
    assert combiner.validate(read, priors, Plan(networks=1, epochs=40))["swords-dev"].gap > 45
    combiner.fit(read, priors, Plan(networks=1, epochs=1)).save(tmp_path / "fitted")
    assert load_scorer(tmp_path / "fitted").questions == load_scorer(WEIGHTS).questions


def test_pruning_changes_no_good_chance_and_spares_readings(encoders, monkeypatch):
    text = "The bright student purchased an enormous lamp."
    targets = [target_in(text, word) for word in ("bright", "purchased", "enormous")]
    generator, pieces, run = (
        CandidateGenerator(CandidateSettings(generator="encoder")),
        [],
        Int8Layers.run,
    )

    def counted(layers, asked, memory, depth):
        pieces.append((bool(memory), len(asked.ids)))
        return run(layers, asked, memory, depth)

    def weighed():
        pieces.clear()
        found = generator.ranked(targets)
        chances = {(t.word, c.word): c.chance for t in found for c in t.candidates}
        assert sum(not is_insert for is_insert, _ in pieces) == 2  # a reading by each encoder
        return chances, sum(count for is_insert, count in pieces if is_insert)

    monkeypatch.setattr(Int8Layers, "run", counted)
    monkeypatch.setattr("cefrlp.model.encoder.combiner.HOPELESS", 0.05)
    pruned, fewest = weighed()
    monkeypatch.setattr("cefrlp.model.encoder.combiner.HOPELESS", 0)
    spared, few = weighed()
    monkeypatch.setattr("cefrlp.model.encoder.combiner.LIKELY", 0)
    whole, many = weighed()
    good = {key: chance for key, chance in whole.items() if chance > 0.5}
    assert len(good) > 3 and {key: pruned[key] for key in good} == pytest.approx(good, abs=0.03)
    assert spared == pytest.approx(whole, abs=0.1) and fewest < few < 0.8 * many
    assert fewest < 0.6 * many


def test_a_command_reads_without_pytorch(encoders):
    code = (
        "import atexit, sys; atexit.register(lambda: print('torch' in sys.modules));"
        "from cefrlp.cli.root import main;"
        "main(['suggest', 'A huge dog.', 'huge', '-r', 'encoder', '--device', 'cpu'])"
    )
    find_ranker("encoder", device="cpu")  # the int8 copies are made with it
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "enormous" in run.stdout and run.stdout.endswith("False\n")


def test_a_target_is_read_in_full_only_if_it_is_kept_and_no_word_twice(encoders, monkeypatch):
    from cefrlp.model.encoder.combiner import Context

    generator, read = CandidateGenerator(CandidateSettings(generator="encoder", most=8)), []
    deep = Context.deep

    def counted(context, targets, likely):
        read.extend((t.word, c.word) for t in targets for c in t.candidates)
        return deep(context, targets, likely)

    text = "They bought an enormous house."
    bought, enormous = (target_in(text, word) for word in ("bought", "enormous"))
    [filled] = generator.fill([enormous])
    monkeypatch.setattr(Context, "deep", counted)
    [[dropped, sifted]] = generator.sift(
        [[[bought], [enormous]]], lambda own: [t for t in own if t.word == "enormous"]
    )
    assert Counter(word for word, _ in read) == {"bought": 6, "enormous": 16}
    assert len(set(read)) == len(read)
    assert not dropped.kept and dropped.seen[0].sense and len(dropped.seen[0].candidates) > 40
    [kept] = sifted.kept
    chances = [{c.word: c.chance for c in target.candidates} for target in (kept, filled)]
    assert chances[0] == pytest.approx(chances[1], abs=0.02) and kept.sense == filled.sense
