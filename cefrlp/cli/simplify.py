"""`cefrlp simplify`."""

from __future__ import annotations

import re
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cefrlp.cli.common import DeviceOption, ForceOption, JsonOption, print_json, print_table
from cefrlp.cli.suggest import LevelsOption
from cefrlp.errors import CefrlpError, InputError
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
    glossary: Annotated[
        Path | None, typer.Option(help="Your own glosses: a table, or lines of word: gloss.")
    ] = None,
    change_quotations: Annotated[
        bool, typer.Option("--change-quotations", help="Replace words in quotations too.")
    ] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write the new text: .txt, .md or .docx.")
    ] = None,
    track_changes: Annotated[
        bool, typer.Option("--track-changes", help="In a Word file, show each change as tracked.")
    ] = False,
    html: Annotated[
        Path | None, typer.Option(help="Write a page that prints as a handout.")
    ] = None,
    threshold: Annotated[
        float | None,
        typer.Option(
            min=0,
            max=1,
            help="Replace from this chance of being right.",
            show_default="0.75, or 0.85 without the encoder",
        ),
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

    Names, quotations, links, phrases and the terms that the text repeats or defines stay.

    Example: cefrlp simplify "They purchased an immense house." --max-level A2
    """
    from cefrlp.files.atomic import write_text
    from cefrlp.files.replacing import FileKind, check_replace, text_kind
    from cefrlp.simplification import simplifying
    from cefrlp.simplification.texts import check_output_name, keep_list, text_or_file

    source = text_or_file(text)
    page = text_kind("a simplified page", 'content="cefrlp simplify"')
    inputs = [path for path in (source, glossary) if isinstance(path, Path) and path.exists()]
    if output:
        check_output_name(output)
    for path, kind in ((output, FileKind("empty", lambda _: False)), (html, page)):
        if path and path.exists() and any(map(path.samefile, inputs)):
            raise InputError(path, "this is the input; name another file.")
        if path:
            check_replace(path, kind, force=force)
    if output and html and output.resolve() == html.resolve():
        raise InputError(html, "this is --output too; name another file.")
    if track_changes and not (output and output.suffix.lower() == ".docx"):
        raise CefrlpError("Changes are tracked in a Word file; add --output NAME.docx.")
    found = simplifying.simplify(
        source,
        max_level,
        keep=keep_list(keep or ()),
        glossary=glossary,
        change_quotations=change_quotations,
        threshold=threshold,
        ranker=ranker,
        levels=levels,
        device=device,
    )
    if found.note:
        notice(found.note)
    if output:
        found.save(output, tracked=track_changes)
        notice(f"Wrote {output}.")
    if html:
        write_text(html, found.html())
        notice(f"Wrote {html}.")
    if as_json:
        return print_json(found)
    if not output:
        print(_CONTROLS.sub(" ", found.text).rstrip(), end="\n\n")
    _print_report(found)
    if found.words and not html:
        print("For a handout with a glossary, add --html handout.html.")


def _print_report(found: Simplified) -> None:
    changes = Counter(
        (_one_line(c.word), c.sense_level, _one_line(c.substitute), c.substitute_level)
        for c in found.changes
    )
    kept = Counter((_one_line(k.name), k.sense_level, k.reason, k.gloss) for k in found.kept)
    for title, columns, rows in (
        ("Replaced", ["Word", "Level", "Substitute", "Level", "Times"], changes),
        ("Kept", ["Word", "Level", "Why", "Gloss", "Times"], kept),
    ):
        if rows:
            print_table(columns, ((*row, count) for row, count in rows.items()), title)
            print()
    print(found.summary)


def _one_line(text: str) -> str:
    return " ".join(_CONTROLS.sub(" ", text).split())
