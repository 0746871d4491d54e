"""Has the probe run edited versions of an answer, within a budget of tries and time."""

from collections.abc import Sequence
from time import monotonic, process_time

from fwdcourse.checks.examination import CannotJudge, Examination, Task, read
from fwdcourse.checks.hints import EDITS, Hint
from fwdcourse.checks.trial import Trial
from fwdcourse.probing.probe import Version
from fwdcourse.probing.records import EditOutline, Place

STEPS_A_TRY = 200
PROBE_COST = 2  # A question's own probe takes about as long as this many plain calls.
# The tries usually run out before either of these. The second is for a probe in another process.
CPU_SECONDS, SECONDS = 0.75, 4

# Where several edits of a line would do, these describe it best, and "operator" worst.
_TELLING = (
    *("epsilon", "clip", "round", "squeeze", "copy", "reading order", "number type"),
    *("discarded", "shared", "special case", "needless"),
)
_ORDER = {kind: n for n, kind in enumerate([*_TELLING, "any other", "operator"])}
# These often mend a few cases by accident, and so does any edit that adds something.
_LUCKY = (
    *("operator", "indentation", "sequence", "brackets", "item order", "accumulate"),
    *("variable", "fixed", "condition", "truth", "joining"),
)


class Editor:
    def __init__(self, examination: Examination, sample: Task, tries: int, started: float) -> None:
        """Edits must suit the values that `sample` brings. `started` is a CPU time."""
        self._examination, self._sample = examination, sample
        self._tries = self._tries_left = tries
        self._started, self._deadline = started, monotonic() + SECONDS
        self._versions: dict[tuple[Version, int], list[Version]] = {}
        self._outlines: dict[Version, EditOutline] = {}

    @property
    def spent(self) -> float:
        """The share of the budget that is gone."""
        if monotonic() > self._deadline:
            return 1
        return max(1 - self._tries_left / self._tries, self._seconds_used() / CPU_SECONDS)

    def versions(self, base: Version, rank: int) -> list[Version]:
        """One for each further edit of this rank."""
        if base and self._outlines[base].sites > 1:  # Two edits are enough to follow.
            return []
        if (base, rank) not in self._versions and self.spent < 1:
            rows = self._examination.ask("edits", base, rank, self._sample.case, self._tries)
            if not isinstance(rows, list):
                raise CannotJudge("The probe sent something unexpected.")
            outlines = [read(EditOutline(), row) for row in rows]
            outlines = [edit for edit in outlines if edit.sites == 1 or not base]
            outlines.sort(key=lambda edit: _ORDER.get(edit.kind, len(_TELLING)))
            found = {(*base, (rank, edit.number)): edit for edit in outlines}
            self._outlines |= found
            self._versions[base, rank] = list(found)
            self._tries_left -= len(rows) // 30
        return self._versions.get((base, rank), [])

    def run(self, versions: list[Version], tasks: Sequence[Task], steps: int) -> list[list[Trial]]:
        """The trials of each version, of which it has too few if it could not be run."""
        if self.spent >= 1 or not tasks:
            return [[] for _ in versions]
        seconds = CPU_SECONDS - self._seconds_used()
        results = self._examination.run_edited(versions, tasks, steps, seconds)
        runs = [trial.seen.work for trials in results for trial in trials if trial.seen.work]
        cost = len(versions) + len(runs) // 3 + sum(runs) // STEPS_A_TRY
        self._tries_left -= cost * (PROBE_COST if self._examination.question.probe else 1)
        return results

    def kind(self, version: Version) -> str:
        """Of its last edit."""
        return self._outlines[version].kind

    def is_plain(self, version: Version) -> bool:
        """Whether it is a single edit, of a kind that seldom helps by accident."""
        [(rank, _)], edit = version, self._outlines[version]
        return edit.sites == 1 and rank < 2 and edit.kind not in _LUCKY

    def tier(self, version: Version) -> tuple[int, bool]:
        """Of two edits that both pass, the one of the lower tier is likelier to be the mistake."""
        return self._outlines[version].sites, self.kind(version) not in _TELLING

    def hint(self, version: Version) -> Hint:
        """For its last edit."""
        if self.kind(version) not in EDITS:
            raise CannotJudge("The probe sent something unexpected.")
        place = read(Place(), self._examination.ask("place", version))
        return Hint(place, self.kind(version), self._outlines[version].sites > 1)

    def _seconds_used(self) -> float:
        return process_time() - self._started
