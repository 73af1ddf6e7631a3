import ast
import subprocess
import sys
from pathlib import Path

import pytest

import cefrlp
from tests import manual

ROOT = Path(__file__).parents[1]
LEAVES = ("analysis", "annotation_ui", "hits", "model")


def imports(file):
    """The absolute name of everything that a source file imports."""
    package = ["cefrlp", *(p for p in file.relative_to(ROOT).parent.parts if p != "cefrlp")]
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) - node.level + 1] if node.level else []
            module = [*base, *filter(None, [node.module])]
            yield from (".".join([*module, alias.name]) for alias in node.names)


@pytest.mark.parametrize("folder", ["cefrlp", *LEAVES])
def test_nothing_imports_a_leaf_but_that_leaf(folder):
    others = tuple(
        f"{p}{leaf}." for leaf in LEAVES for p in ("", "cefrlp.") if p == "" or leaf != folder
    )
    found = [(file, name) for file in (ROOT / folder).rglob("*.py") for name in imports(file)]
    assert found
    assert [(file, name) for file, name in found if f"{name}.".startswith(others)] == []


def run_python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def test_help_imports_nothing_heavy():
    done = run_python(
        "import atexit, sys; from cefrlp.cli.root import main\n"
        "heavy = {'torch', 'spacy', 'pandas', 'numpy', 'sqlalchemy', 'streamlit', 'boto3'}\n"
        "atexit.register(lambda: print(sorted(heavy & set(sys.modules))))\n"
        "main(['--help'])"
    )
    assert "consolidate" in done.stdout
    assert done.stdout.splitlines()[-1] == "[]"


def test_a_missing_extra_names_its_install_command(tmp_path):
    (tmp_path / "cefrlp.toml").write_text('database = "postgresql://127.0.0.1/none"')
    done = run_python(
        "import sys; sys.modules['psycopg'] = None; from cefrlp.cli.root import main\n"
        f"main(['status', '-p', {str(tmp_path)!r}])"
    )
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "pip install '.[postgres]'" in done.stderr


def test_every_command_has_help_with_an_example_and_is_in_the_manual():
    assert [words for words, command in manual.commands() if "Example" not in command.help] == []
    assert (ROOT / "docs/commands.md").read_text(encoding="utf-8") == manual.page(), "make commands"


def test_every_public_name_loads_and_is_in_the_manual():
    text = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    for name in cefrlp.__all__:
        assert getattr(cefrlp, name).__doc__
        assert f"`{name}" in text
