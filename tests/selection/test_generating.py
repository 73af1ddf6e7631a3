from dataclasses import replace

from cefrlp.records import Candidate, Level
from cefrlp.selection.generating import CandidateGenerator
from cefrlp.selection.tagging import target_in
from cefrlp.settings import read_settings

HOUSE = "They purchased an enormous house."


def test_a_curators_candidates_are_kept_as_given_and_the_rest_are_made():
    own = (Candidate(word="tiny", level=Level.C1, origin="own"), Candidate(word="huge"))
    asked = [target_in(HOUSE, "purchased"), replace(target_in(HOUSE, "enormous"), candidates=own)]
    made, kept = CandidateGenerator().fill(asked)
    assert made.level and kept.level
    assert 3 <= len(made.candidates) <= 16
    assert "buy" in [c.word for c in made.candidates[:3]]
    assert all(c.level and 0 < c.chance < 1 for c in made.candidates)
    tiny, huge = kept.candidates
    assert (tiny.word, tiny.level, tiny.origin) == ("tiny", Level.C1, "own")
    assert huge.level and huge.chance > tiny.chance


def test_init_writes_its_choice_and_an_old_project_keeps_its_own(tmp_path, cli):
    assert "1 GB" in cli("init", tmp_path / "a").out
    assert '\ngenerator = "encoder"' in (tmp_path / "a/cefrlp.toml").read_text()
    cli("init", tmp_path / "b", "--generator", "thesaurus")
    assert '\ngenerator = "thesaurus"' in (tmp_path / "b/cefrlp.toml").read_text()
    (tmp_path / "old.toml").write_text("format = 1")
    old = read_settings(tmp_path / "old.toml").candidates
    assert (old.generator, old.most) == ("thesaurus", 30)
