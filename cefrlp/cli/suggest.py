"""`cefrlp suggest`."""

from typing import Annotated

import typer

from cefrlp.cli.common import JsonOption, print_json, print_table
from cefrlp.progress import notice
from cefrlp.records import Level, Pos


def suggest(
    sentence: Annotated[str, typer.Argument(help="The sentence, in quotes.")],
    word: Annotated[str, typer.Argument(help="The word to replace, as written or as its lemma.")],
    max_level: Annotated[
        Level | None, typer.Option(case_sensitive=False, help="Only words at or under this level.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="The most substitutes to show.")] = 10,
    occurrence: Annotated[
        int, typer.Option(min=1, help="Which one, if the word is there more than once.")
    ] = 1,
    pos: Annotated[
        Pos | None, typer.Option(help="Noun, verb, adjective or adverb, if the tagger errs.")
    ] = None,
    ranker: Annotated[
        str | None,
        typer.Option(
            "--ranker",
            "-r",
            help="Any ranker of bench, or thesaurus, which ignores the context. "
            "Default: encoder, or thesaurus without the [model] extra.",
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Suggest substitutes for a word, ranked in context and inflected, with their levels.

    Example: cefrlp suggest "They purchased an enormous house." enormous --max-level B1
    """
    from cefrlp.suggesting import suggest as suggestions

    found = suggestions(
        sentence, word, max_level=max_level, top=top, occurrence=occurrence, pos=pos, ranker=ranker
    )
    if found.note:
        notice(found.note)
    if as_json:
        print_json(found)
    elif found.substitutes:
        print_table(
            ["Substitute", "Level", "Score", "Sentence"],
            [(s.word, s.level, f"{s.score:.2f}", s.sentence) for s in found.substitutes],
            f"{found.word}: {found.pos.name.lower()}, {found.level or 'level unknown'}",
        )
