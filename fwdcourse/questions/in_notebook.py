"""Checks as a student runs them, in the notebook's own process."""

import os
import shlex
import sys
import time
from dataclasses import replace
from pathlib import Path
from subprocess import list2cmdline
from typing import TYPE_CHECKING, Any

from fwdcourse.checks.checker import Checker
from fwdcourse.checks.question import Question
from fwdcourse.checks.verdict import CheckFailed, Verdict
from fwdcourse.probing.loading import OWN_QUESTIONS
from fwdcourse.probing.probe import Ask, Probe
from fwdcourse.questions import released, showing
from fwdcourse.questions.catalogue import find, forget_own

if TYPE_CHECKING:
    from fwdcourse.questions.progress import Progress

INSTALL = "Install the .whl file that came with this notebook, and restart the kernel."


class NotYet(CheckFailed):
    """nbgrader needs an error. JupyterLab cuts an error's words in two, so it is one short line."""

    def _render_traceback_(self) -> list[str]:
        return [self.verdict.headline.partition(". ")[0]]


class NotebookChecker(Checker):
    """Checks an answer as the calling notebook defines it now."""

    public: Path | None = None
    _progress: "Progress | None" = None
    _warning = ""
    _started = 0.0

    def begin(self, name: str = "", *, edition: str = "") -> None:
        """Find this notebook's questions and files. `fwdcourse release` fills in the arguments.

        A source notebook has none, and works in the folder `public/` beside it.
        """
        forget_own()
        self._watch()
        self._progress, self._warning = None, ""
        if not name:
            if Path.cwd() != self.public:
                self.public = Path.cwd() / "public"
            if self.public.is_dir():
                os.chdir(self.public)
            return
        from fwdcourse.questions.progress import Progress  # A lone check reads no notebook.

        notebook = self._released(name, edition)
        self.public = notebook.parent
        self._progress = Progress(notebook) if notebook.is_file() else None
        if self._warning:
            showing.show(self._warning)

    def needs(self, *names: str) -> None:
        """End the cell with one line, unless these answers pass their checks."""
        for name in names:
            if self._progress and not self._progress.passes(name, self._scope()):
                raise NotYet(Verdict(False, f"Nothing to show until {name} passes its checks."))

    def summary(self) -> None:
        """Show the points that the answers earn as they are now, and what is left."""
        if self._progress:
            showing.show(*self._progress.summary(self._scope()))
        # JupyterLab names the notebook. Its terminal may lack both our PATH and our folder.
        if self._progress and Path(saved := os.environ.get("JPY_SESSION_NAME", "")).is_file():
            words = sys.executable, "-m", "fwdcourse", "check", saved
            command = list2cmdline(words) if os.name == "nt" else shlex.join(words)
            said = "This checks the saved notebook from any terminal:"
            showing.show(f"{said}\n{command}", showing.prose(said) + showing.code(command))
        if self._warning or not self._progress:
            showing.show(self._warning or "Run the notebook's first cell, and then this one again.")

    def find(self, name: str) -> Question:
        return find(name, self.public)

    def reach(self, question: Question) -> Ask:
        notebook = sys._getframe(2).f_globals
        return Probe(question.instructions, notebook.get(question.name)).ask

    def tell(self, name: str, part: str, verdict: Verdict) -> None:
        if not self.explain:
            return
        self._watch()
        if not verdict.passed:
            raise NotYet(verdict) from None
        if verdict.explanation:
            showing.show(str(verdict), showing.laid_out(verdict))
        else:
            print(verdict)

    def _released(self, name: str, edition: str) -> Path:
        """The released notebook that has this one's tests, with its questions beside it."""
        installed, beside = (
            released.INSTALLED / name / f"{name}.ipynb",
            Path.cwd() / f"{name}.ipynb",
        )
        if released.edition_of(installed) == edition:
            for file, source in released.companions(installed).items():
                released.copy_if_missing(source, Path(file))
                if Path(file).read_bytes() != source.read_bytes():
                    self._warning += (
                        f"Marking uses another {file}: rename yours, and run this again. "
                    )
            return installed
        if installed.is_file():
            self._warning = (
                f"This notebook and the installed course have different versions of the tests of "
                f"{name}, so your points may differ in marking. If the notebook is the newer: "
                f"{INSTALL} If it is the older, copy your answers into the new notebook."
            )
        # nbgrader's exchange puts an assignment's questions beside its notebook.
        if beside.is_file() and beside.with_name(OWN_QUESTIONS).is_file():
            return beside
        if not installed.is_file():
            self._warning = f"The installed course does not have the assignment {name}. {INSTALL}"
        return installed if installed.is_file() else beside

    def _scope(self) -> dict[str, Any]:
        """The caller's names, with a `check` that says nothing."""
        quiet = NotebookChecker()
        quiet.public, quiet.explain = self.public, False
        return sys._getframe(2).f_globals | {"check": quiet}

    def _watch(self) -> None:
        if shell := showing.shell():
            shell.events.register("post_run_cell", self._after_cell)  # IPython ignores a repeat.
            shell.events.register("pre_run_cell", self._before_cell)

    def _before_cell(self, info: Any) -> None:
        self._started = time.process_time()

    def _after_cell(self, result: Any) -> None:
        if result is None:
            return
        error = result.error_in_exec
        if isinstance(error, NotYet):
            rest = replace(error.verdict, headline=error.verdict.headline.partition(". ")[2])
            if str(rest):
                showing.show(str(rest), showing.laid_out(rest))
        if self._progress:
            self._progress.note(result, time.process_time() - self._started)
