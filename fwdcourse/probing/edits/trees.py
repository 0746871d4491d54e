"""Walks a syntax tree, and makes changed copies that share the rest of it."""

import ast
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from fwdcourse.probing.source import called

Path = tuple[str | int, ...]

SUMS = (ast.Add, ast.Sub)
_NOT_EDITED = {"decorator_list", "annotation", "returns", "bases", "msg", "ctx", "op", "ops"}


class Site(NamedTuple):
    """A node, with what an edit may need to know of its surroundings."""

    node: Any
    parent: Any
    path: Path
    variables: list[str]  # those of the definition that it is in


class Change(NamedTuple):
    """What a site could be instead.

    Attributes:
        kind: How to describe it to the student.
        mark: The node to point at.
        new: A new node, or a template in which _ is the old one.
        needs: Pairs of a node or a variable, and the sort of value that it has to hold.
    """

    kind: str
    mark: Any
    new: Any
    needs: tuple[tuple[Any, str], ...] = ()


def sites(tree: ast.Module) -> Iterator[Site]:
    """The answer's own come first, and then its helpers'."""
    for index, definition in reversed([*enumerate(tree.body)]):
        yield from _walk(definition, tree, ("body", index), _variables(definition))


def _walk(node: Any, parent: Any, path: Path, variables: list[str]) -> Iterator[Site]:
    if isinstance(node, ast.Raise | ast.JoinedStr | ast.pattern):
        return
    if called(node) in ("print", "isinstance") or _pairs_neighbours(node, parent):
        return
    yield Site(node, parent, path, variables)
    for field, value in ast.iter_fields(node):
        for index, child in enumerate(value) if isinstance(value, list) else [(None, value)]:
            if isinstance(child, ast.AST) and field not in _NOT_EDITED:
                steps = (field,) if index is None else (field, index)
                yield from _walk(child, node, path + steps, variables)


def _pairs_neighbours(node: ast.AST, parent: Any) -> bool:
    """As `a[1:]` does in `zip(a, a[1:])`. An edit there would only make two variables equal."""
    if called(parent) != "zip" or node not in parent.args[1:]:
        return False
    return ast.unparse(node) == ast.unparse(parent.args[0]).removesuffix("[:-1]") + "[1:]"


def _variables(definition: ast.AST) -> list[str]:
    names = [node.arg for node in ast.walk(definition) if isinstance(node, ast.arg)]
    return [name for name in dict.fromkeys(names + stored(definition)) if name not in ("self", "_")]


def stored(node: ast.AST) -> list[str]:
    names = (n for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))
    return list(dict.fromkeys(name.id for name in names))


def replaced(tree: Any, path: Path, new: Any) -> Any:
    if not path:
        return filled(new, tree) if isinstance(new, str) else new
    if isinstance(step := path[0], int):
        return [*tree[:step], replaced(tree[step], path[1:], new), *tree[step + 1 :]]
    return altered(tree, **{step: replaced(getattr(tree, step), path[1:], new)})


def altered(node: Any, **fields: Any) -> Any:
    new = ast.AST.__new__(type(node))
    vars(new).update(vars(node), **fields)
    return new


def filled(template: str, old: Any) -> Any:
    """New nodes take the old one's position, so that a second edit can still be placed."""
    position = {name: getattr(old, name) for name in old._attributes}

    def fill(node: Any) -> Any:
        if isinstance(node, list):
            return [fill(item) for item in node]
        if not getattr(node, "_attributes", ()):
            return node
        if getattr(node, "id", "") == "_":
            return old
        return altered(node, **position, **{f: fill(v) for f, v in ast.iter_fields(node)})

    return fill(_parsed(template))


def assignment(name: str, value: Any) -> ast.Assign:
    target = ast.copy_location(ast.Name(name, ast.Store()), value)
    return ast.copy_location(ast.Assign([target], value), value)


@lru_cache(maxsize=4096)
def _parsed(template: str) -> ast.expr:
    return ast.parse(template, mode="eval").body
