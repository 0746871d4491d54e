"""A student's Run All, in real JupyterLab and a real browser."""

import contextlib
import os
import socket
import subprocess
import sys
import sysconfig

import nbformat
import pytest

from fwdcourse import book
from fwdcourse.cli import main
from tests.book.chromium import chromium
from tests.grading.courses import ROOT, eventually

pytest.importorskip("jupyterlab")
pytestmark = pytest.mark.xdist_group("jupyterlab")
NAME = "05-batched"
ANSWERS = {
    "affine_columns": "def affine_columns(W, A, b):\n    return W @ A + b",
    "as_columns": "def as_columns(:",
    "softmax": "def softmax(Z):\n    return None",
}
SETTINGS = """{
    "@jupyterlab/notebook-extension:tracker": {"windowingMode": "none"},
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": false}
}"""


@contextlib.contextmanager
def jupyter_lab(folder, scratch, python=sys.executable):
    """Yields the address of a server that was started as the handout says."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (settings := scratch / "labconfig").mkdir(parents=True)
    (settings / "default_setting_overrides.json").write_text(SETTINGS)
    homes = "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"
    environment = os.environ | dict.fromkeys(homes, str(scratch)) | {"MPLBACKEND": ""}
    environment["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    command = [python, "-m", "jupyterlab", "assignments", "--no-browser", "--allow-root"]
    command += [
        f"--port={port}",
        "--ip=127.0.0.1",
        "--IdentityProvider.token=t",
        "--expose-app-in-browser",
    ]
    with subprocess.Popen(
        command, cwd=folder, env=environment, stderr=subprocess.DEVNULL
    ) as server:
        try:
            assert eventually(lambda: list(scratch.glob("jpserver-*.html")))
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def run_all(page, address, notebook):
    page.set_default_timeout(120_000)
    page.goto(f"{address}/lab/tree/{notebook}?token=t")
    page.get_by_text("| Idle").wait_for()
    page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
    page.get_by_text("checks pass:").wait_for()


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    folder = tmp_path_factory.mktemp("handout")
    for section in book.SECTIONS.values():
        (path := folder / "book" / section.path.partition("#")[0]).parent.mkdir(
            parents=True, exist_ok=True
        )
        path.write_text(f"<h1>{section.title}</h1>")
    main(["start", str(folder / "assignments")])
    notebook = nbformat.read(path := folder / "assignments" / f"{NAME}.ipynb", as_version=4)
    source = nbformat.read(ROOT / "solutions" / NAME / path.name, as_version=4)
    models = {c.id: c.source for c in source.cells if c.id in ("affine_rows", "logits_for")}
    for cell in notebook.cells:
        cell.source = (models | ANSWERS).get(cell.id, cell.source)
    nbformat.write(notebook, path)
    return path


@pytest.fixture(scope="module")
def page(work, tmp_path_factory):
    with (
        jupyter_lab(work.parents[1], tmp_path_factory.mktemp("jupyter")) as address,
        chromium() as browser,
    ):
        page = browser.new_page(viewport={"width": 900, "height": 800})
        run_all(page, address, work.name)
        yield page


def test_run_all_ends_in_the_points_that_check_gives(page):
    total = page.get_by_text("checks pass:").inner_text()
    command = page.locator("pre", has_text="-m fwdcourse check").inner_text()
    said = subprocess.run(command, shell=True, cwd="/", capture_output=True, text=True).stdout
    assert total.endswith(": 4 of 20 points.") and total in said


def test_a_drawing_under_a_wrong_answer_is_one_line(page):
    output = page.locator(".jp-Cell", has_text="check.needs(").locator(".jp-OutputArea-output")
    assert output.all_inner_texts() == ["Nothing to show until softmax passes its checks."]


def test_the_link_under_a_failure_opens_the_section(page):
    with page.expect_popup() as opened:
        page.get_by_role("link", name=book.title("broadcasting")).first.click()
    assert opened.value.locator("h1").inner_text() == book.SECTIONS["broadcasting"].title
