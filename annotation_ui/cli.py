"""`serve`: the UI for annotators and curators."""

from typing import Annotated

import typer

from cefrlp.cli.common import HERE, ProjectOption


def serve(
    port: Annotated[int, typer.Option("--port", min=1, max=65535, help="The port.")] = 8501,
    host: Annotated[
        str, typer.Option("--host", help="The address to listen on; 0.0.0.0 for all.")
    ] = "127.0.0.1",
    folder: ProjectOption = HERE,
) -> None:
    """Run the UI for annotators and curators, until Ctrl-C.

    People get in by the links that `cefrlp invite` prints. Settings are read at the start.

    Example: cefrlp serve --port 8501
    """
    from .server import serve

    serve(folder, host=host, port=port)
