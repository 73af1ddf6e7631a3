"""`cefrlp simplify`."""

from __future__ import annotations

import re
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cefrlp.cli.common import DeviceOption, ForceOption, JsonOption, print_json, print_table
from cefrlp.cli.suggest import LevelsOption
from cefrlp.errors import InputError
from cefrlp.progress import notice
from cefrlp.records import Level

if TYPE_CHECKING:
    from cefrlp.simplification.simplified import Simplified

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def simplify(
    text: Annotated[str, typer.Argument(help="A text, a file, or - for standard input.")],
    max_level: Annotated[
        Level, typer.Option(case_sensitive=False, help="The highest level that readers know.")
    ] = Level.B1,
    keep: Annotated[
        list[str] | None,
        typer.Option(help="Words or phrases to leave, with commas between, or a file of them."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write the new text to this file.")
    ] = None,
    html: Annotated[Path | None, typer.Option(help="Write one page with everything.")] = None,
    threshold: Annotated[
        float | None,
        typer.Option(min=0, max=1, help="The least chance to replace.", show_default="fitted"),
    ] = None,
    ranker: Annotated[
        str | None,
        typer.Option("--ranker", "-r", help="encoder, or thesaurus, which ignores the context."),
    ] = None,
    levels: LevelsOption = None,
    device: DeviceOption = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Bring a text down to a level: replace its harder words where that is safe, gloss the rest.

    Names, set phrases and the terms that the text repeats or defines stay as they are.

    Example: cefrlp simplify "They purchased an immense house." --max-level A2
    """
    from cefrlp.files.atomic import write_text
    from cefrlp.files.replacing import FileKind, check_replace, text_kind
    from cefrlp.simplification import simplifying
    from cefrlp.simplification.texts import file_named, keep_list, text_of

    original, source = text_of(text), file_named(text)
    page = text_kind("a simplified page", 'content="cefrlp simplify"')
    for path, kind in ((output, FileKind("empty", lambda _: False)), (html, page)):
        if path and source and path.exists() and path.samefile(source):
            raise InputError(path, "this is the input; name another file.")
        if path:
            check_replace(path, kind, force=force)
    if output and html and output.resolve() == html.resolve():
        raise InputError(html, "this is --output too; name another file.")
    found = simplifying.simplify(
        original,
        max_level,
        keep=keep_list(keep or ()),
        threshold=threshold,
        ranker=ranker,
        levels=levels,
        device=device,
    )
    if found.note:
        notice(found.note)
    for path, content in ((output, found.text), (html, found.html() if html else "")):
        if path:
            write_text(path, content)
            notice(f"Wrote {path}.")
    if as_json:
        return print_json(found)
    if not output:
        print(_CONTROLS.sub(" ", found.text).rstrip(), end="\n\n")
    _print_report(found)


def _print_report(found: Simplified) -> None:
    changes = Counter((c.word, c.level, c.substitute, c.substitute_level) for c in found.changes)
    kept = Counter((k.word, k.level, k.reason, k.gloss) for k in found.kept)
    for title, columns, rows in (
        ("Replaced", ["Word", "Level", "Substitute", "Level", "Times"], changes),
        ("Kept", ["Word", "Level", "Why", "Gloss", "Times"], kept),
    ):
        if rows:
            print_table(columns, ((*row, count) for row, count in rows.items()), title)
            print()
    print_table(
        ["Words", *Level], [("before", *found.before.values()), ("after", *found.after.values())]
    )
    print(f"\n{found.summary}")
