"""Small edits of a student's code. They know nothing of any question."""

import ast
from collections import defaultdict
from itertools import permutations
from typing import Any, NamedTuple

from fwdcourse.probing.edits import additions
from fwdcourse.probing.edits.changes import changes
from fwdcourse.probing.edits.trees import Change, Path, Site, replaced, sites
from fwdcourse.probing.source import called

# Changing what is there is likelier to be needed than wrapping it, and that than adding to it.
RANKS = (
    changes,
    additions.substitutions,
    additions.adjustments,
    additions.steps,
    additions.terms,
    additions.replacements,
)


class Edit(NamedTuple):
    """One change, or the same change at every site that it suits."""

    changes: list[tuple[Path, Change]]

    @property
    def kind(self) -> str:
        return self.changes[0][1].kind

    @property
    def definition(self) -> int:
        return int(self.changes[0][0][1])

    def applied_to(self, tree: Any) -> Any:
        for path, change in self.changes:
            tree = replaced(tree, path, change.new)
        return tree


def edits_of(tree: ast.Module, rank: int) -> list[Edit]:
    edits, alike = [], defaultdict(list)
    for site in sites(tree):
        earlier: dict[str, int] = defaultdict(int)
        for change in RANKS[rank](site):
            edits.append(Edit([(site.path, change)]))
            earlier[change.kind] += 1
            if likeness := _likeness(site, change):
                key = site.path[1], likeness, change.kind, earlier[change.kind]
                alike[key].append((site.path, change))
    return edits + [Edit(group) for group in alike.values() if len(group) > 1 and _apart(group)]


def _likeness(site: Site, change: Change) -> object:
    """What two sites have in common if one misunderstanding could lie behind both."""
    match node := site.node:
        case ast.Name(name, ast.Load()) if change.kind != "variable":
            return name
        case ast.Constant(value):
            return type(value), value
        case ast.Call():
            return ast.Call, called(node)
        case ast.Attribute(_, name) if change.kind == "function":
            return ast.Attribute, name
        case ast.BinOp(_, op, ast.Constant(value)):
            return type(op), value
        case ast.AugAssign(_, op):
            return type(op)
        case ast.Compare(_, ops):
            return ast.Compare, len(ops)
    return None


def _apart(group: list[tuple[Path, Change]]) -> bool:
    return not any(
        inner[: len(outer)] == outer for (outer, _), (inner, _) in permutations(group, 2)
    )
