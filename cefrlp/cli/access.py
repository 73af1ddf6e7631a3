"""`invite`: links into the UI."""

from typing import Annotated

import typer

from cefrlp.cli.common import HERE, JsonOption, ProjectOption, open_project, print_json
from cefrlp.errors import CefrlpError
from cefrlp.progress import notice


def invite(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="NAME...", help="Whom the links are for.")
    ] = None,
    open_: Annotated[
        bool, typer.Option("--open", help="One link for a class: each visitor gives a name.")
    ] = False,
    curator: Annotated[
        bool, typer.Option("--curator", help="A link to the curator's pages.")
    ] = False,
    revoke: Annotated[
        bool, typer.Option("--revoke", help="End these names' links. Their work stays.")
    ] = False,
    list_: Annotated[bool, typer.Option("--list", help="Who has a working link.")] = False,
    folder: ProjectOption = HERE,
    as_json: JsonOption = False,
) -> None:
    """Print a private link into the UI for each name.

    A link cannot be shown again. Invite a name again for another link to the same work.

    Example: cefrlp invite ann bob
    """
    from cefrlp.annotation import links
    from cefrlp.annotation.links import Role

    if open_ and curator:
        raise CefrlpError("A curator's link cannot be open. Give --open or --curator.")
    if list_ and (names or revoke):
        raise CefrlpError("--list takes neither names nor --revoke.")
    role = Role.OPEN if open_ else Role.CURATOR if curator else None
    if not (names or role or list_):
        raise CefrlpError("Name someone, as in: cefrlp invite ann bob")
    project, names = open_project(folder), names or [str(role)]
    if list_ or revoke:
        found = links.revoke(project, names, role) if revoke else links.live_links(project)
        rows = [{"name": it.name, "role": it.role} for it in found if role in (None, it.role)]
        notice(f"{'Links revoked' if revoke else 'Working links'}: {len(rows)}")
    else:
        made = links.invite(project, names, role or Role.ANNOTATOR)
        rows = [{"name": it.name, "role": it.role, "url": it.url} for it in made]
        notice("Keep each link private. It works while the UI runs: cefrlp serve")
    if as_json:
        print_json({"links": rows})
    else:
        for row in rows:
            print(row["name"], row.get("url", row["role"]), sep="\t")
