"""The form's markup, style and script, as ASCII text for a host to embed."""

import re
from importlib.resources import files

from cefrlp.annotation.form.payload import payload_json
from cefrlp.annotation.form.wording import Wording, built_in_texts


def markup() -> str:
    return _read("form.html")


def style() -> str:
    return re.sub(r"/\*.*?\*/\n| *([{};]) *", r"\1", _read("form.css"))


def script() -> str:
    """Defines `mountForm(root, payload, host)`, which form.js describes."""
    built_in = payload_json({**built_in_texts("form", "hit"), "html": Wording().html})
    return f"const WORDING = {built_in};\n" + compact(_read("state.js") + _read("form.js"))


def compact(script: str) -> str:
    """A script without its comments and indents, since a HIT's size is limited."""
    lines = (line.strip() for line in script.splitlines())
    return "".join(f"{line}\n" for line in lines if line and not line.startswith("//"))


def _read(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="ascii")
