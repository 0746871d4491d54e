"""The words for a place in the code, and for the kind of change that it needs."""

from typing import NamedTuple

from fwdcourse.probing.records import Place

# Habits that spoil a few inputs only.
SUSPECT_KINDS = ("clip", "epsilon", "round")
# These describe an expression truly, even if it needs a second edit as well.
_STAND_ALONE = (*SUSPECT_KINDS, "reading order", "term")

# For each kind of edit, a title and what to say of the marked code.
EDITS = {
    "operator": (
        "Uses the wrong operator",
        "needs a different operator, or does not need this operation at all",
    ),
    "comparison": (
        "Makes the wrong comparison",
        "needs a different comparison. Think about its direction, and about equal values",
    ),
    "limit": (
        "Draws the line in the wrong place",
        "draws the line in the wrong place. Check the value that you compare with",
    ),
    "condition": ("Tests the wrong condition", "does not test the condition that you need"),
    "elif": (
        "Makes one test depend on another",
        "is only tested when the test above it fails, but both can hold at once",
    ),
    "joining": (
        "Joins its conditions wrongly",
        "joins its conditions in the wrong way. Must all of them hold, or is one enough?",
    ),
    "mask": (
        "Keeps a test in place of its values",
        "gives only True and False, which count as 1 and 0. The values that it tests are lost",
    ),
    "tolerance": (
        "Allows the wrong tolerance",
        "has a tolerance that does not suit this task. Look up how near it takes to be equal",
    ),
    "truth": ("Takes 0 for None", "treats 0, and anything empty, just as it treats None"),
    "number": ("Has a wrong number", "is not a number that works here"),
    "fixed": (
        "Fixes a number that varies",
        "is a fixed number, but the one that is needed here depends on the input",
    ),
    "key": ("Uses the wrong name", "does not name the item that you need here"),
    "index": ("Uses the wrong index", "does not pick the item that you need"),
    "items": (
        "Takes the wrong items",
        "does not give the items that you need. Check which come first and last",
    ),
    "end": ("Adds an item at the wrong end", "puts its item last, which is not where it belongs"),
    "start": ("Counts from the wrong start", "starts counting at the wrong number"),
    "off by one": ("Is off by one", "is off by one"),
    "each by one": (
        "Miscounts by one in each entry",
        "gives values that are each off by one. Is something left out of a count, or added to it?",
    ),
    "axis": ("Works along the wrong axis", "does not work along the axis that you need"),
    "shape": (
        "Lines up the wrong axes",
        "has the wrong shape for what happens to it next. Count its axes",
    ),
    "orientation": ("Mixes up rows and columns", "has its rows and columns the wrong way round"),
    "order": ("Has things in the wrong order", "has its parts in the wrong order"),
    "item order": ("Has things in the wrong order", "has its items in the wrong order"),
    "reading order": (
        "Reshapes in the wrong order",
        "takes the entries row by row, and that is not the order in which they belong here",
    ),
    "sequence": (
        "Takes steps in the wrong order",
        "may come at the wrong moment. Check the order of your steps",
    ),
    "brackets": (
        "Groups an expression wrongly",
        "is grouped wrongly. Check what belongs inside the brackets, and what Python works out "
        "first",
    ),
    "function": ("Calls the wrong function", "does not compute what you need here"),
    "setting": ("Has a wrong option", "does not have the setting that you need"),
    "default": (
        "Relies on a default that does not suit",
        "does something by default that the task does not want. Look up its options",
    ),
    "pieces": (
        "Mixes up the number of pieces and their size",
        "is read as the number of pieces to cut, and not as the size of each",
    ),
    "tuples": (
        "Compares whole tuples",
        "compares whole tuples, and Python orders those by their first items",
    ),
    "list": (
        "Does arithmetic on a list",
        "is a plain list, which + and * join and repeat. They do not work entry by entry on it",
    ),
    "unjoined": (
        "Adds where it should join",
        "adds entry by entry, since one side is an array. + joins only plain lists",
    ),
    "spread": (
        "Adds the items of a group one by one",
        "adds the items on its right one by one, and does not keep them together",
    ),
    "stale": (
        "Never updates a variable",
        "has the same value on every turn of the loop, but it needs to move on with each",
    ),
    "value": ("Uses the wrong quantity", "is not the quantity that you need here"),
    "variable": ("Uses the wrong variable", "is not the variable that you need here"),
    "outside": (
        "Reads a notebook variable",
        "is not one of your function's own variables, so Python takes it from elsewhere in the "
        "notebook",
    ),
    "sign": ("Has a wrong sign", "has the wrong sign"),
    "factor": ("Is off by a factor", "is off by a constant factor"),
    "term": ("Leaves out a term or a factor", "leaves out a quantity that it depends on"),
    "step": ("Leaves out a step", "needs one more operation before it is used"),
    "negative": (
        "Lets negative values through",
        "can be negative, and what follows needs its negative values dealt with first",
    ),
    "power": (
        "Has the wrong power",
        "enters with the wrong power. Check where the formula has squares and roots",
    ),
    "count": (
        "Uses values for their number",
        "gives the items themselves, where only their size is needed",
    ),
    "combine": (
        "Leaves values uncombined",
        "still holds several values, which have to be combined before this step",
    ),
    "rounding": (
        "Does not round as needed",
        "is not rounded as it needs to be. What should happen to a remainder?",
    ),
    "needless": ("Has a step too many", "has an effect that the task does not ask for"),
    "doubtful": (
        "Has a step that is wrong or needless",
        "is part of the problem. Either the task does not ask for it, or it needs another form",
    ),
    "special case": (
        "Has a needless special case",
        "treats some inputs specially, and gets them wrong",
    ),
    "epsilon": (
        "Adds an epsilon",
        "is a small constant for safety, but it changes the result by more than the task allows",
    ),
    "clip": ("Clips values", "limits values that the task needs as they are"),
    "round": ("Rounds a value", "rounds a value that is needed in full"),
    "suspect": (
        "Alters the values of the failing cases",
        "alters a value in every case that fails. Either the task needs that value as it is, or "
        "this hides a case that an earlier line should have dealt with",
    ),
    "squeeze": ("Squeezes an axis away", "drops an axis of length 1 that is still needed"),
    "number type": (
        "Computes in the wrong dtype",
        "has a dtype that does not suit the values computed from it",
    ),
    "copy": (
        "Shares an array",
        "is used without being copied, so a later change reaches the original",
    ),
    "shared": (
        "Gives one object two names",
        "gives a single object two names, so a change to one changes both",
    ),
    "in place": (
        "Changes a value in place",
        "changes an object in place while it is still needed elsewhere",
    ),
    "accumulate": (
        "Mixes up adding and replacing",
        "updates its variable in the wrong way. Should it add to the old value, or replace it?",
    ),
    "discarded": (
        "Throws a result away",
        "computes a new value and then drops it. It does not change the variable that it reads",
    ),
    "indentation": (
        "Has a line at the wrong depth",
        "is indented to the wrong depth. Should it run inside the loop or branch, or outside?",
    ),
    "reset": (
        "Does not start afresh in a loop",
        "runs only once, but what it sets has to start afresh more often",
    ),
    "tuple": (
        "Gives a number where a tuple is due",
        "is a plain number, but a tuple is needed here. Brackets alone do not make one",
    ),
    "ending": (
        "Returns nothing after a loop",
        "can run to its end, and your function then returns nothing. What should it give?",
    ),
    "no mask": (
        "Indexes with numbers for a mask",
        "holds whole numbers, which pick items by position. Only True and False act as a mask",
    ),
    "one turn": (
        "Returns from a loop's first turn",
        "leaves the function on the loop's first turn, so the other turns never run",
    ),
    "either way": (
        "Returns from a loop's first turn",
        "returns whether its test holds or not, so the loop never gets past its first turn. Which "
        "of the two results has to wait for the other turns?",
    ),
    "last turn": (
        "Keeps only a loop's last turn",
        "stores a value that no later turn reads, so only the last turn counts",
    ),
    "nan": ("Compares with NaN", "compares with NaN, which equals nothing, not even itself"),
    "within": (
        "Has a mistake in one place",
        "holds a mistake. Work it out step by step on this case",
    ),
    "here": ("Has a mistake in one place", ""),
}


class Hint(NamedTuple):
    place: Place
    edit: str  # a key of EDITS
    recurs: bool = False

    def __str__(self) -> str:
        number, words = self.place.number, EDITS[self.edit][1]
        if not words:
            return f"Look at the marked code on line {number}."
        again = " The same slip comes up more than once." * self.recurs
        return f"On line {number}, {self._code} {words}{'.' * (words[-1] != '?')}{again}"

    @property
    def clause(self) -> str:
        claim = EDITS[self.edit][1].partition(". ")[0]
        return f"{self._code} on line {self.place.number} {claim}"

    def on_whole_line(self) -> "Hint":
        return Hint(self.place._replace(start=0, end=len(self.place.line)), "here")

    @property
    def _code(self) -> str:
        line, start, end = self.place[1:]
        return f"`{line[start:end]}`" if 0 < end - start <= 40 else "the marked code"


def without_detour(first: Hint, second: Hint) -> list[Hint]:
    """Two edits of one expression, or a step taken out and made up for, mend one mistake."""
    if _covers(second.place, first.place):
        first, second = second, first
    if first.edit == second.edit and _covers(first.place, second.place):
        return [first]
    moved = first.edit == "needless" and second.edit in ("shape", "orientation")
    undone = first.edit in ("needless", "index", "operator") or second.edit == "needless"
    if not (moved or first.place == second.place or undone and _covers(first.place, second.place)):
        return sorted([first, second])
    telling = [hint for hint in (first, second) if hint.edit in _STAND_ALONE]
    return telling[:1] or [first._replace(edit="within")]


def _covers(outer: Place, inner: Place) -> bool:
    return outer.number == inner.number and outer.start <= inner.start and inner.end <= outer.end
