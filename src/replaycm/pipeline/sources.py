"""What a piece of Python source does and imports, whatever its comments and layout."""

import ast
import hashlib
from typing import NamedTuple


class Source(NamedTuple):
    digest: str
    imports: set[str]  # dotted names with their parents; some may be attributes and not modules


def examine(text: str | bytes, filename: str, *, package: str = "") -> Source:
    tree = ast.parse(text, filename)
    names: list[list[str]] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += [alias.name.split(".") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            parents = package.split(".")
            base = parents[: len(parents) + 1 - node.level] if node.level else []
            names += [[*base, *(node.module or "").split("."), alias.name] for alias in node.names]
        elif (
            isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef)
            and ast.get_docstring(node) is not None
        ):
            del node.body[0]
    imports = {".".join(filter(None, parts[:end])) for parts in names for end in range(1, len(parts) + 1)}
    return Source(hashlib.sha256(ast.dump(tree).encode()).hexdigest(), imports - {""})
