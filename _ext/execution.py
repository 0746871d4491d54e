"""Decide which pages run, in which kernel and in what order."""

import os
import re
import sys
from pathlib import Path

from jupyter_client.provisioning import local_provisioner
from myst_nb.core.read import is_myst_markdown_notebook  # type: ignore[import-untyped]
from myst_parser.config.main import read_topmatter
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging

from _ext import forking

logger = logging.getLogger(__name__)

KERNELS = Path(__file__).parent / "jupyter"
EVAL_ROLE = re.compile(r"\{eval\}(`+).+?\1")
LAST_CELL = "\n\n```{code-cell}\n:tags: [remove-input, remove-output]\npass\n```\n"


def use_own_kernel(app: Sphinx) -> None:
    """Put our kernel first, so that the builder's own kernels and profiles change nothing.

    Jupyter replaces the "python" in its command with the Python that is running the build.
    """
    os.environ["JUPYTER_PATH"] = str(KERNELS)
    os.environ["IPYTHONDIR"] = str(Path(app.doctreedir, "ipython"))
    os.environ.pop("MPLBACKEND", None)
    if sys.platform == "linux":  # Only Linux forks safely.
        vars(local_provisioner)["launch_kernel"] = forking.launch_kernel


def is_timed(env: BuildEnvironment, docname: str) -> bool:
    front_matter = read_topmatter(Path(env.doc2path(docname)).read_text("utf-8"))
    return bool(front_matter and front_matter.get("timed"))


class TimedPages:
    """Keeps pages that time code out of the parallel pass, then runs them one at a time."""

    def __init__(self) -> None:
        self.waiting: list[str] = []

    def hold_back(self, app: Sphinx, env: BuildEnvironment, docnames: list[str]) -> None:
        self.waiting = [name for name in docnames if is_timed(env, name)]
        docnames[:] = [name for name in docnames if name not in self.waiting]

    def run(self, app: Sphinx, env: BuildEnvironment) -> list[str]:
        for docname in self.waiting:
            app.emit("env-purge-doc", env, docname)
            env.clear_doc(docname)
            app.builder.read_doc(docname)
        return self.waiting


class UniqueLabels:
    """Sphinx misses a label that two pages define when different workers read them."""

    def __init__(self) -> None:
        self.owners: dict[tuple[str, str], str] = {}

    def check(
        self, app: Sphinx, env: BuildEnvironment, docnames: list[str], worker: BuildEnvironment
    ) -> None:
        for domain, table in (("std", "anonlabels"), ("math", "objects")):
            for label, (docname, _) in worker.domaindata[domain][table].items():
                if docname in docnames:
                    owner = self.owners.setdefault((domain, label), docname)
                    if owner != docname:
                        logger.warning(
                            f"duplicate label {label}, also in {owner}", location=docname
                        )


def blank_unevaluated(app: Sphinx, docname: str, source: list[str]) -> None:
    """A page that a draft does not run has no kernel to answer its {eval} roles."""
    if Path(app.env.doc2path(docname)).as_posix() in app.config.nb_execution_excludepatterns:
        source[0] = EVAL_ROLE.sub("…", source[0])


def run_to_the_end(app: Sphinx, docname: str, source: list[str]) -> None:
    """End each page with an invisible cell, so that the cells before it all have to run.

    MyST-NB runs a `remove-cell` cell only on its way to a later cell without that tag.
    """
    if is_myst_markdown_notebook(source[0]):
        source[0] += LAST_CELL


def setup(app: Sphinx) -> dict[str, bool]:
    # It numbers chapters once all pages are read, but does not declare that it is safe.
    app.setup_extension("sphinx_multitoc_numbering")
    app.extensions["sphinx_multitoc_numbering"].parallel_read_safe = True

    timed = TimedPages()
    app.connect("builder-inited", use_own_kernel)
    app.connect("env-before-read-docs", timed.hold_back)
    app.connect("env-updated", timed.run, priority=0)
    app.connect("env-merge-info", UniqueLabels().check)
    app.connect("source-read", blank_unevaluated)
    app.connect("source-read", run_to_the_end)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
