"""The form's markup, style and script, as ASCII text for a host to embed."""

from importlib.resources import files

from cefrlp.annotation.form import instructions


def markup() -> str:
    return _read("form.html").replace("<!-- instructions -->", instructions.html())


def style() -> str:
    return _read("form.css")


def script() -> str:
    """Defines `mountForm(root, payload, host)`, which form.js describes.

    Comments and indents are left out, since a HIT's size is limited.
    """
    lines = (line.strip() for line in _read("form.js").splitlines())
    return "\n".join(line for line in lines if line and not line.startswith("//")) + "\n"


def _read(name: str) -> str:
    return files("cefrlp.annotation.form").joinpath(name).read_text(encoding="ascii")
