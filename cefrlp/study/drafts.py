"""Storing new targets as drafts, with a record of how their candidates were made."""

from collections.abc import Sequence
from dataclasses import replace
from pkgutil import resolve_name

from sqlalchemy import Connection

from cefrlp.candidates.brought import BroughtCandidates
from cefrlp.candidates.generator import CandidateGenerator
from cefrlp.language import language
from cefrlp.levels.grader import require_lists
from cefrlp.project import Project
from cefrlp.records import Target
from cefrlp.resources.word_lists import published
from cefrlp.settings import Settings
from cefrlp.store.history import record_resource
from cefrlp.store.sets import pack_drafts
from cefrlp.store.targets import add_targets

Generator = CandidateGenerator | BroughtCandidates


def project_generator(project: Project, device: str | None = None) -> Generator:
    """What gives candidates and levels in the project's language."""
    settings, own = project.settings.candidates, language(project.settings.language)
    require_lists(settings.levels, own.code)
    options = {"device": device} | ({} if own.is_english else {"language": own.code})
    found: Generator = resolve_name(own.generator)(settings, project.folder, **options)
    return found


def store_targets(
    db: Connection, settings: Settings, generator: Generator, targets: Sequence[Target]
) -> tuple[list[int], list[int]]:
    """The ids of the targets that were new, and of the drafts as they are now packed."""
    if ids := add_targets(db, targets, cut_with=settings.candidates.fingerprint):
        record_origins(db, generator)
        # The model that gave the senses chose the groups by them, which a benchmark must be told.
        for origin in generator.origins if any(target.group for target in targets) else ():
            if (origin.role, origin.name) == ("senses", "encoder"):
                record_resource(db, replace(origin, role="groups"))
    return ids, pack_drafts(db, settings.annotation.set_size)


def record_origins(db: Connection, generator: Generator) -> None:
    tagger = [published("tagger", "spacy")] * isinstance(generator, CandidateGenerator)
    for origin in (*tagger, *generator.origins):
        record_resource(db, origin)
