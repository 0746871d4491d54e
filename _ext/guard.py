"""Stop the build before a solution or a student's file can be copied into the site.

Excluding a folder keeps its pages out, but Sphinx still copies whatever a page links to, shows or
includes. So every file that the site draws on must lie under `published_paths`.
"""

import sysconfig
from collections.abc import Iterator
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError

import fwdlib

INSTRUCTOR_MARKERS = (b"BEGIN SOLUTION", b"BEGIN HIDDEN TESTS")


class PrivateFileError(SphinxError):
    category = "Private files would be published"


def files_used(app: Sphinx, env: BuildEnvironment) -> Iterator[tuple[str, Path]]:
    """Each page with its source, and with every image, download and include in it."""
    for docname in sorted(env.found_docs):
        for name in (env.doc2path(docname), *env.dependencies.get(docname, ())):
            yield docname, Path(app.srcdir, name)
    for path in Path(app.srcdir, "_static").rglob("*"):
        if not path.name.startswith("."):  # Sphinx leaves these behind by itself
            yield "_static", path


def is_public(path: Path, folders: list[Path]) -> bool:
    path = path.resolve()  # a symbolic link is judged by its target
    return any(
        path.is_relative_to(folder)
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        for folder in folders
    )


def refuse_private_files(app: Sphinx, env: BuildEnvironment) -> None:
    folders = [Path(app.srcdir).resolve() / name for name in app.config.published_paths]
    folders.append(Path(env.mystnb_config.output_folder))  # type: ignore[attr-defined]
    # autodoc lists every installed module that it reads.
    installed = (*fwdlib.__path__, sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"))
    folders += [Path(folder).resolve() for folder in installed]
    faults = [
        f"{docname} uses {path.resolve()}, which is hidden or outside published_paths."
        for docname, path in files_used(app, env)
        if not is_public(path, folders)
    ]
    for name, (docnames, _) in env.dlfiles.items():
        content = Path(app.srcdir, name).read_bytes()
        if any(marker in content for marker in INSTRUCTOR_MARKERS):
            faults.append(f"{min(docnames)} offers {name}, which holds solutions or hidden tests.")
    if faults:
        raise PrivateFileError("\n".join(faults))


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_config_value("published_paths", [], "env", list)
    app.connect("env-updated", refuse_private_files)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
