"""A Word document as HTML, through mammoth."""

import io
from pathlib import Path
from zipfile import ZipFile

import mammoth
from lxml import etree

from cefrlp.corpus.passages import MATHS
from cefrlp.corpus.xml import zipped_xml
from cefrlp.errors import InputError
from cefrlp.files.archives import open_zip

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_ASIDE_STYLES = (
    *("Caption", "Image Caption", "Table Caption", "Figure", "Captioned Figure", "Bibliography"),
    *("Quot", "Intense Quote", "Block Text", "Source Code", "Preformatted", "Author", "Date"),
    *("Definition", "List Bullet", "List Number", "Note", "Sidebar", "Box", "toc", "index"),
)
_STYLE_MAP = "\n".join(
    [
        "p[style-name='Title'] => h1:fresh",
        "p[style-name='Subtitle'] => h6:fresh",
        "r[style-name='Verbatim Char'] => code",
        "strike => del",
        *(f"p[style-name^='{style}'] => aside:fresh" for style in _ASIDE_STYLES),
    ]
)


def docx_html(path: Path) -> str:
    with open_zip(path) as archive, ZipFile(copy := io.BytesIO(), "w") as plain:
        for name in archive.namelist():
            if name.endswith((".xml", ".rels")):
                plain.writestr(name, _prepared(zipped_xml(archive, name, path)))
    try:
        no_images = mammoth.images.img_element(lambda _: {})
        return str(
            mammoth.convert_to_html(copy, style_map=_STYLE_MAP, convert_image=no_images).value
        )
    except (OSError, ValueError, LookupError, AttributeError, RecursionError) as error:
        problem = f"this is not a readable Word document ({error}); save it again as .docx."
        raise InputError(path, problem) from None


def _prepared(part: etree._Element) -> bytes:
    """mammoth would drop an equation without a trace, and read a text box as running prose."""
    etree.strip_elements(part, "{*}txbxContent")
    for equation in list(part.iter("{*}oMathPara", "{*}oMath")):
        equation.clear()
        equation.tag = f"{_WORD}r"
        etree.SubElement(equation, f"{_WORD}t").text = MATHS
    return etree.tostring(part)
