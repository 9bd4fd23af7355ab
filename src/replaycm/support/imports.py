"""What a piece of Python source imports."""

import ast


def imported_names(tree: ast.AST, package: str) -> set[str]:
    """Dotted names with their parents, wherever the import stands. Some may be attributes and not modules.

    Relative imports start from `package`.
    """
    names: list[list[str]] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += [alias.name.split(".") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            parents = package.split(".")
            base = parents[: len(parents) + 1 - node.level] if node.level else []
            names += [[*base, *(node.module or "").split("."), alias.name] for alias in node.names]
    return {".".join(filter(None, parts[:end])) for parts in names for end in range(1, len(parts) + 1)} - {""}
