import ast
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import replaycm
from replaycm.pipeline.keys import code_identity as identity
from replaycm.pipeline.keys.jobs import Jobs
from replaycm.pipeline.keys.syntax import examine
from replaycm.pipeline.planning.experiment import Experiment
from replaycm.pipeline.planning.resources import Resources
from replaycm.support.errors import InputError

SOURCE = """_CURE = "mend it"
SHARED = "text"
def f(x):
    where = f"at {x}"
    unit = "ms"
    if x < 0:
        raise LowError(f"bad {where}; {_CURE}", 3)
    refuse([x], "problem", "cure")
    return f"{x + 1} {unit}"
"""
PACKAGE = {
    "__init__.py": "",
    "stage.py": "from replaycm.inner import near\ndef run():\n    import replaycm.late\n",
    "late.py": "import json, yaml, numba.extending\n",
    "inner/__init__.py": "from . import eager\n",
    "inner/eager.py": "",
    "inner/near.py": "from . import sibling\nfrom ..stage import run\n",
    "inner/sibling.py": "",
    "inner/templates/page.html": "",
    "inner/templates/parts/head.html": "",
}


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("def f(x):\n", 'def f(\n    x,\n):  # remark\n    """Documented."""\n', True),
        ('f"bad {where}; {_CURE}"', 'f"{where} is " + f"wrong: {_CURE}"', True),
        ("mend it", "repair it", True),
        ("at {x}", "near {x:g}", True),
        ('"problem"', '"fault"', True),
        ("LowError", "HighError", False),
        (", 3)", ", 4)", False),
        ("[x]", "[]", False),
        ("x < 0", "x <= 0", False),
        ('"ms"', '"s"', False),
        ('"text"', '"other"', False),
        ("x + 1", "x + 1.0", False),
        ("def f", "@jit\ndef f", False),
    ],
)
def test_a_digest_follows_meaning_and_not_wording(old, new, same):
    assert old in SOURCE
    edited, original = (
        examine(text, "a.py", package="replaycm") for text in (SOURCE.replace(old, new), SOURCE)
    )
    assert (edited.digest == original.digest) == same


@pytest.mark.parametrize(
    ("source", "same"),
    [
        ("_WINDOW = 'hann'", False),
        ("def f(table):\n    band = 'hann'\n    return table.query('b == @band')", False),
        ("refuse(x, 'hann')", False),
        ("raise ValueError('hann')", True),
    ],
)
def test_in_a_users_code_only_an_errors_own_text_is_wording(source, same):
    assert (
        examine(source.replace("hann", "boxcar"), "a.py").digest == examine(source, "a.py").digest
    ) == same


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.fixture
def identity_after(tmp_path, monkeypatch):
    """The identity of `stage` in a miniature package, after writing some of its files."""
    monkeypatch.setattr(identity, "PACKAGE", tmp_path / "replaycm")

    def forget():
        for remembered in (identity._examined, identity._code_identity):
            remembered.cache_clear()

    def identity_after(files):
        write(identity.PACKAGE, files)
        forget()
        return identity.code_identity(["replaycm.stage"])

    yield identity_after
    forget()


@pytest.mark.parametrize("name", [name for name in PACKAGE if name != "__init__.py"])
def test_a_key_covers_all_that_a_stage_imports_or_renders(identity_after, name):
    before = identity_after(PACKAGE)
    assert identity_after({"unrelated.py": "import scipy\n"}) == before
    assert identity_after({name: PACKAGE[name] + "x = 1\n"}) != before


def test_a_key_covers_every_library_in_use_with_those_that_it_requires(identity_after):
    libraries = identity_after(PACKAGE).libraries
    assert libraries.keys() == {"PyYAML", "numba", "llvmlite", "numpy"}
    assert libraries["PyYAML"] == sys.modules["yaml"].__version__


def test_a_syntax_error_is_named(identity_after):
    with pytest.raises(InputError, match=r"late\.py, line 2"):
        identity_after(PACKAGE | {"late.py": "\ndef\n"})


def test_no_module_imports_a_public_name_whose_code_a_key_would_miss():
    for path in identity.PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module == "replaycm":
                assert not {alias.name for alias in node.names} & set(replaycm.__all__), path


def path_of(input=None, **rest):
    return Jobs(writes=False).output("cohorts", input=input or {}, **rest)


@given(st.lists(st.none() | st.integers() | st.text() | st.floats(allow_nan=False), min_size=2, unique=True))
def test_swapping_two_values_changes_the_key(values):
    first, second = values[:2]
    assert path_of(params={"a": first, "b": second}) != path_of(params={"a": second, "b": first})


def test_a_key_follows_everything_in_a_recipe_but_its_resources_and_its_streams_name(tmp_path):
    (tmp_path / "data").write_text("one")
    paths = [
        path_of(),
        path_of({"dev": ["a", "b"]}),
        path_of({"dev": ["b", "a"]}),
        path_of({"eval": ["a", "b"]}),
        path_of(code=["replaycm.models.linear"]),
        path_of(files=[str(tmp_path / "data")]),
    ]
    (tmp_path / "data").write_text("two")
    paths.append(path_of(files=[str(tmp_path / "data")]))
    assert len(set(paths)) == len(paths)
    assert path_of(needs=Resources(8, 9000, 60), stream="other") == paths[0]


@pytest.mark.parametrize(
    "importing",
    [
        "from far.near import VALUE",
        "def later():\n    import far.near",
        "import sys; sys.path.append({hidden!r})\nfrom far.near import VALUE",
        "import sys; sys.path.append({hidden!r})\ndef never_called():\n    import far.near",
        "import importlib; importlib.import_module('far.' + 'near')",
    ],
)
def test_a_users_feature_follows_a_module_wherever_it_lies(tmp_path, monkeypatch, importing):
    elsewhere = tmp_path / "elsewhere"
    write(elsewhere, {"far/near.py": "import yaml\nfrom .deep import VALUE\n", "far/deep.py": "VALUE = 1\n"})
    source = importing.format(hidden=str(elsewhere)) + "\ndef extract(samples, rate): return [[1.0]]\n"
    write(tmp_path, {"own/feature.py": source})
    if "{hidden" not in importing:
        monkeypatch.syspath_prepend(elsewhere)
        monkeypatch.setenv("PYTHONPATH", f"{elsewhere}:{identity.PACKAGE.parent}")
    feature = {"type": "python", "file": str(tmp_path / "own/feature.py")}

    def keyed_as():
        code = Experiment({"streams": ["own"], "features": {"own": feature}}).streams["own"].user_code
        assert "PyYAML" in code.libraries and str(elsewhere / "far/deep.py") in code.files
        return code.digests

    before = keyed_as()
    write(elsewhere, {"far/deep.py": "VALUE = 1  # remark\n"})
    assert keyed_as() == before
    write(elsewhere, {"far/deep.py": "VALUE = 2\n"})
    assert keyed_as() != before
