import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st

import replaycm
from replaycm.pipeline import keys
from replaycm.pipeline.recipes import Recipes
from replaycm.pipeline.resources import Resources
from replaycm.pipeline.sources import examine
from replaycm.support.errors import InputError

SOURCE = "def f(x):\n    return x + 1\n"
PACKAGE = {
    "__init__.py": "",
    "stage.py": "from replaycm.inner import near\ndef run():\n    import replaycm.late\n",
    "late.py": "import scipy.fft\n",
    "inner/__init__.py": "",
    "inner/near.py": "from . import sibling\nfrom ..stage import run\n",
    "inner/sibling.py": "",
    "inner/templates/page.html": "",
    "inner/templates/parts/head.html": "",
}


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ('"""Module."""\ndef f(x):\n    """Function."""\n    return x + 1  # remark\n', True),
        ("\n\ndef f(\n    x,\n):\n\treturn (x+1)\n", True),
        ("def f(x):\n    return x + 2\n", False),
        ("def f(x):\n    return x + 1.0\n", False),
        ("def f(x=0):\n    return x + 1\n", False),
        ("@jit\ndef f(x):\n    return x + 1\n", False),
    ],
)
def test_a_digest_follows_meaning_and_not_wording(text, same):
    assert (examine(text, "a.py").digest == examine(SOURCE, "b.py").digest) == same


@pytest.fixture
def identity_after(tmp_path, monkeypatch):
    """The identity of `stage` in a miniature package, after writing some of its files."""
    monkeypatch.setattr(keys, "PACKAGE", tmp_path / "replaycm")

    def forget():
        for remembered in (keys._examined, keys._closure, keys._code_identity):
            remembered.cache_clear()

    def identity_after(files):
        for name, text in files.items():
            (keys.PACKAGE / name).parent.mkdir(parents=True, exist_ok=True)
            (keys.PACKAGE / name).write_text(text)
        forget()
        return keys.code_identity(["replaycm.stage"])

    yield identity_after
    forget()


@pytest.mark.parametrize("name", [name for name in PACKAGE if name != "__init__.py"])
def test_a_key_covers_all_that_a_stage_imports_or_renders(identity_after, name):
    before = identity_after(PACKAGE)
    assert identity_after({"unrelated.py": "import numba\n"}) == before
    assert identity_after({name: PACKAGE[name] + "x = 1\n"}) != before


def test_a_key_covers_only_the_libraries_in_use(identity_after):
    assert identity_after(PACKAGE)["libraries"].keys() == {"scipy"}


def test_a_syntax_error_is_named(identity_after):
    with pytest.raises(InputError, match=r"late\.py, line 2"):
        identity_after(PACKAGE | {"late.py": "\ndef\n"})


def test_no_module_imports_a_public_name_whose_code_a_key_would_miss():
    for path in keys.PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module == "replaycm":
                assert not {alias.name for alias in node.names} & set(replaycm.__all__), path


def path_of(resources=(1, 1, 1), **recipe):
    return Recipes().add("cohorts", Resources(*resources), **recipe)


@given(st.lists(st.none() | st.integers() | st.text() | st.floats(allow_nan=False), min_size=2, unique=True))
def test_swapping_two_values_changes_the_key(values):
    first, second = values[:2]
    assert path_of(params={"a": first, "b": second}) != path_of(params={"a": second, "b": first})


def test_a_key_follows_everything_in_a_recipe_but_its_resources(tmp_path):
    (tmp_path / "data").write_text("one")
    paths = [
        path_of(),
        path_of(inputs={"dev": ["a", "b"]}),
        path_of(inputs={"dev": ["b", "a"]}),
        path_of(inputs={"eval": ["a", "b"]}),
        path_of(lists={"genuine": "a"}),
        path_of(code=["replaycm.models.linear"]),
        path_of(files=[str(tmp_path / "data")]),
    ]
    (tmp_path / "data").write_text("two")
    paths.append(path_of(files=[str(tmp_path / "data")]))
    assert len(set(paths)) == len(paths)
    assert path_of(resources=(8, 9000, 60)) == paths[0]
