"""`cefrlp hits`."""

import typer

from . import buying, paying, receiving

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Buy judgments on MTurk, Turkle, Prolific or any panel, and pay for them.\n\n"
    "Example: cefrlp hits plan --platform prolific --budget 500",
)
for _command in (
    buying.plan,
    receiving.check,
    buying.batch,
    buying.publish,
    receiving.status,
    receiving.collect,
    paying.review,
    paying.approve,
    paying.reject,
    paying.bonus,
    paying.block,
    buying.top_up,
    receiving.close,
):
    app.command()(_command)
