"""The `cefrlp` command. Each subcommand is imported only when it is asked for."""

import atexit
import gc
import os
import sys
from functools import cache
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from cefrlp import __version__, plugins
from cefrlp.errors import CefrlpError, missing_extra
from cefrlp.progress import notice

# The core's commands. The leaves add theirs by entry point.
_COMMANDS = {
    "demo": "demo:demo",
    "init": "project:init",
    "resources": "resources:resources",
    "extract": "targets:extract",
    "candidates": "targets:candidates",
    "select": "targets:select",
    "add": "study:add",
    "vet": "curation:vet",
    "recut": "study:recut",
    "wording": "access:wording",
    "gold": "access:gold",
    "invite": "access:invite",
    "sheet": "judgments:sheet",
    "simulate": "judgments:simulate",
    "annotate": "annotate:annotate",
    "import": "judgments:import_",
    "extend": "study:extend",
    "status": "project:status",
    "dump": "project:dump",
    "annotators": "curation:annotators",
    "override": "curation:override",
    "consolidate": "release:consolidate",
    "export": "release:export",
    "backup": "project:backup",
    "suggest": "suggest:suggest",
    "simplify": "simplify:simplify",
}
# Each job's commands, in the order of work.
JOBS = {
    "Make a dataset": "demo init extract select add vet recut candidates status dump backup",
    "Collect judgments": "wording gold invite serve sheet import hits annotate simulate extend",
    "Release": "annotators override consolidate export",
    "Benchmark": "stats bench blank reproduce",
    "Texts": "simplify suggest cwi",
    "Models": "model resources",
}


def _jobs() -> dict[str, list[str]]:
    jobs = {job: names.split() for job, names in JOBS.items()}
    placed = {name for names in jobs.values() for name in names}
    return jobs | {
        "Others": [n for n in (*_COMMANDS, *plugins.names("commands")) if n not in placed]
    }


class _Group(TyperGroup):
    """Lists each command with its whole summary, which Typer would cut off."""

    def jobs(self, ctx: Any) -> dict[str, list[str]]:
        return {"Commands": self.list_commands(ctx)}

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.list_commands(ctx)))
        for job, names in self.jobs(ctx).items():
            commands = filter(None, (self.get_command(ctx, name) for name in names))
            if rows := [(f"{c.name:{width}}", c.get_short_help_str(1000)) for c in commands]:
                with formatter.section(job):
                    formatter.write_dl(rows)


class _LazyGroup(_Group):
    def jobs(self, ctx: Any) -> dict[str, list[str]]:
        return _jobs()

    def list_commands(self, ctx: Any) -> list[str]:
        return [name for names in _jobs().values() for name in names]

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name in _COMMANDS:
            module, name = _COMMANDS[cmd_name].split(":")
            command = getattr(import_module(f"cefrlp.cli.{module}"), name)
        elif cmd_name in plugins.names("commands"):
            command = plugins.load("commands", cmd_name)
        else:
            return None
        return _built(cmd_name, command)


@cache
def _built(name: str, command: Any) -> Any:
    holder = typer.Typer(rich_markup_mode=None)
    if isinstance(command, typer.Typer):
        holder.add_typer(command, name=name, cls=_Group)
    else:
        holder.command(name)(command)
    return typer.main.get_group(holder).commands[name]


app = typer.Typer(
    cls=_LazyGroup,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


@app.callback(invoke_without_command=True)
def _root(version: Annotated[bool, typer.Option("--version", help="Print it.")] = False) -> None:
    """Make and use lexical-substitution datasets graded by CEFR level.

    Start with: cefrlp demo
    """
    if version:
        print(f"cefrlp {__version__}")
        raise typer.Exit


def main(arguments: list[str] | None = None) -> None:
    """Run a command, and turn what the user can mend into a message and exit status 1."""
    os.environ["CEFRLP_COMMAND"] = "1"  # see resources/loading.py
    atexit.register(gc.freeze)  # or Python walks all that was loaded, for seconds, as it ends
    try:
        try:
            app(arguments, prog_name="cefrlp")
        except ModuleNotFoundError as error:
            raise missing_extra(error) from None
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (CefrlpError, OSError) as error:
        notice(f"Error: {error}")
        sys.exit(1)
