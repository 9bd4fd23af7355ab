import ast

from replaycm.support.imports import imported_names


def test_absolute_relative_and_nested_imports_are_listed_with_their_parents():
    tree = ast.parse("import a.b as c\nfrom . import d\ndef f():\n    from ..e import g")
    assert imported_names(tree, "p.q") == {"a", "a.b", "p", "p.q", "p.q.d", "p.e", "p.e.g"}
