"""Writes docs/commands.md from the commands' own help: `make commands`."""

import inspect

import typer

from cefrlp.cli.root import app

HEAD = """# Commands

`make commands` writes this page from each command's `--help`.

A project is a folder with `cefrlp.toml` and its database. `-p DIR` names it (default: here).
Results go to stdout and progress to stderr; `--json` prints a report as JSON. A rerun is safe. A
mistake exits non-zero, names the cause, and changes nothing.
The entries below leave out `-p` and `--json`.
"""


def commands(group=None, path=()):
    """Each command's words and its Click object."""
    group = group or typer.main.get_command(app)
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if hasattr(command, "list_commands"):
            yield from commands(command, (*path, name))
        else:
            yield (*path, name), command


def page():
    parts = [HEAD]
    for words, command in commands():
        context = typer.Context(command, info_name=f"cefrlp {' '.join(words)}")
        usage = " ".join(
            piece for piece in command.collect_usage_pieces(context) if piece != "[OPTIONS]"
        )
        parts.append(f"## {' '.join(words)}\n\n`{f'{context.info_name} {usage}'.strip()}`\n")
        for paragraph in inspect.cleandoc(command.help).replace("\b\n", "").split("\n\n"):
            if paragraph.startswith("Example"):
                lines = paragraph.partition(":")[2].strip().splitlines()
                paragraph = "\n".join(f"    {line.strip()}" for line in lines)
            if paragraph:
                parts.append(paragraph + "\n")
        records = (
            p.get_help_record(context)
            for p in command.params
            if p.name not in ("project", "as_json")
        )
        rows = [f"- `{name}`: {' '.join(text.split())}" for name, text in filter(None, records)]
        if rows:
            parts.append("\n".join(rows) + "\n")
    return "\n".join(parts)


if __name__ == "__main__":
    print(page(), end="")
