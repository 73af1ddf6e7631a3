"""Small projects for tests, with made-up sentences and no need of a tagger."""

from pathlib import Path

from cefrlp.annotation.intake import Answer, receive
from cefrlp.annotation.task import asked
from cefrlp.project import DATABASE_FILE, Project
from cefrlp.records import Candidate, Level, Pos, Source, Target
from cefrlp.settings import Settings
from cefrlp.store import places
from cefrlp.store.annotators import add_annotator
from cefrlp.store.sets import pack_drafts
from cefrlp.store.targets import add_targets, read_targets
from tests.databases import migrated_sqlite

BOOK = Source(book="gardens", title="Gardens", module="m1", licence="CC BY 4.0", credit="cefrlp")
ESTIMATES = {"levels": "estimates"}  # a test has the level lists only if it takes `data`
WORDS = ["big", "huge", "ample", "broad", "great", "vast", "wide", "bulky", "grand", "immense"]


def make_target(number, words=WORDS[:4], **fields):
    defaults = {
        "id": str(number),
        "lemma": "large",
        "pos": Pos.ADJECTIVE,
        "level": list(Level)[number % 6],
        "before": ("Spring came early.",),
        "after": ("Nobody minded.",),
        "before_tokens": ("Spring", "came", "early", "."),
        "after_tokens": ("Nobody", "minded", "."),
        "source": BOOK,
        "candidates": tuple(
            Candidate(word=word, level=list(Level)[i % 6], origin="test")
            for i, word in enumerate(words)
        ),
    }
    tokens = f"Plot {number} had a large pond .".split()
    return Target.from_tokens(tokens, 4, **(defaults | fields))


def make_project(folder, targets=6, *, database="", set_size=8, **sections):
    """A project with drafts. `targets` is a count (four candidates each) or a list of them.

    `sections` are settings, such as `annotation={"annotators": 3, "keep": 2}`.
    """
    sections["annotation"] = {"set_size": set_size} | sections.get("annotation", {})
    sections["candidates"] = {
        "most": min(30, set_size),
        **ESTIMATES,
        **sections.get("candidates", {}),
    }
    if not database and not (file := Path(folder, DATABASE_FILE)).exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(migrated_sqlite())
    project = Project.create(folder, Settings.model_validate({"database": database, **sections}))
    if isinstance(targets, int):
        targets = [make_target(number) for number in range(1, targets + 1)]
    with project.writing() as db:
        add_targets(db, targets)
        pack_drafts(db, project.settings.annotation.set_size)
    return project


def items(db, set_id):
    return [(int(t.id), c.word) for t in read_targets(db, sets=[set_id]) for c in t.candidates]


def answer(project, set_id, name, labels, *, channel="ui", reference="", comments=(), **options):
    """Submit what `name` is asked of a set. `labels` is a string such as "21002100" for the whole
    set, repeated as needed, or a function of a target and a candidate."""
    with project.writing() as db:
        annotator, rules = add_annotator(db, name), project.settings.annotation
        place = places.claim(db, rules, set_id, annotator.id, channel=channel, reference=reference)
        task, whole = asked(db, place), items(db, set_id)

        def choose(t, c):
            if callable(labels):
                return labels(t, c)
            return int(labels[whole.index((int(t.id), c.word)) % len(labels)])

        given = {task.ids[t.id, c.word]: choose(t, c) for t in task.targets for c in t.candidates}
        said = {task.ids[str(id), word]: text for (id, word), text in dict(comments).items()}
        made = Answer(candidates=list(given), labels=list(given.values()), comments=said, **options)
        return receive(db, place, made)
