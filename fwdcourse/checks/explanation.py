"""An explanation as it is put together."""

from collections.abc import Sequence
from typing import NamedTuple

from fwdcourse.checks.hints import EDITS, Hint
from fwdcourse.checks.trial import Mistake, Trial
from fwdcourse.checks.verdict import ExplanationKind
from fwdcourse.probing.records import Place, Review


class Found(NamedTuple):
    """One way to pass, of one or two hints, or else two ways of one hint each.

    If the hint mends only one of several mistakes, `shown` is a case on which it matters.
    """

    ways: Sequence[Sequence[Hint]]
    shown: Trial | None = None


class Explanation(NamedTuple):
    """What to tell of a failure.

    Attributes:
        trial: The failing case to show.
        review: Where that case raises an error, or first makes a NaN.
        places: The code that `text` points to.
    """

    trial: Trial
    kind: ExplanationKind | None = None
    summary: str = ""
    text: str = ""
    mistake: Mistake | None = None
    review: Review = Review()
    places: tuple[Place, ...] = ()

    def naming(self, mistake: Mistake) -> "Explanation":
        return self.describing(mistake.title, mistake.explanation)._replace(mistake=mistake)

    def describing(self, summary: str, text: str) -> "Explanation":
        return self._replace(kind="mistake", summary=summary, text=text)

    def placing(self, found: Found) -> "Explanation":
        ways, shown = found
        hints = [hint for way in ways for hint in way]
        said = ["Two things need to change." * (len(hints) > 1), *map(str, hints)]
        if len(ways) > 1:
            said = [f"Either {hints[0].clause}, or {hints[1].clause}. One change is enough."]
        more = "There may be more to change, so check again afterwards." * bool(shown)
        return self._replace(
            trial=shown if shown and not self.kind else self.trial,
            kind=self.kind or "place",
            summary=self.summary or EDITS[hints[0].edit][0],
            text=" ".join(filter(None, [self.text, *said, more])),
            places=tuple(dict.fromkeys(hint.place for hint in hints)),
        )
