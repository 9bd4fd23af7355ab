"""What a piece of Python source does and imports, whatever its comments, layout and error messages."""

import ast
import hashlib
from typing import NamedTuple

from replaycm.support.imports import imported_names

MESSAGE_TAKERS = ("refuse",)  # functions that only raise


class Source(NamedTuple):
    digest: str
    imports: set[str]  # dotted names with their parents; some may be attributes and not modules


def examine(text: str | bytes, filename: str, *, package: str = "") -> Source:
    tree = ast.parse(text, filename)
    imports = imported_names(tree, package)
    is_ours = package.partition(".")[0] == "replaycm"
    _remove_wording(tree, MESSAGE_TAKERS if is_ours else ())
    if is_ours:  # other code may read a variable in ways that do not show, such as another module's `a._B`
        _empty_unused_text(tree)
    return Source(hashlib.sha256(ast.dump(tree).encode()).hexdigest(), imports)


def _remove_wording(tree: ast.Module, message_takers: tuple[str, ...]) -> None:
    """Docstrings, and the text of errors."""
    for node in list(ast.walk(tree)):
        if (
            isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef)
            and ast.get_docstring(node) is not None
        ):
            del node.body[0]
        elif isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call):
            node.exc.args = [argument for argument in node.exc.args if not _is_text(argument)]
        elif (
            isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in message_takers
        ):
            del node.args[1:]
        elif isinstance(node, ast.Assert):
            node.msg = None


def _empty_unused_text(tree: ast.Module) -> None:
    """Private variables that held nothing but a part of an error's text."""
    nodes = list(ast.walk(tree))
    used = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
    local = {id(inner) for node in nodes if isinstance(node, ast.FunctionDef) for inner in ast.walk(node)}
    shared = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    for node in nodes:
        if isinstance(node, ast.Assign) and _is_text(node.value):
            target = node.targets[0]
            if len(node.targets) == 1 and isinstance(target, ast.Name) and target.id not in used | shared:
                is_private = target.id.startswith("_") and node in tree.body
                if is_private or id(node) in local:
                    node.value = ast.Constant("")


def _is_text(node: ast.expr) -> bool:
    if isinstance(node, ast.IfExp):
        return _is_text(node.body) and _is_text(node.orelse)
    if isinstance(node, ast.BinOp):
        return _is_text(node.left) or _is_text(node.right)
    return isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and isinstance(node.value, str))
