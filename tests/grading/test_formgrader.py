"""Formgrader itself, in a real browser."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys

from nbformat.v4 import new_code_cell
from playwright.sync_api import expect, sync_playwright

from tests.grading.courses import RIGHT, TINY, eventually, tiny_cells, written_cell

ATTACK = "<img src=x onerror=window.attacked=1>"


@contextlib.contextmanager
def jupyter_server(course, runtime):
    command = [sys.executable, "-m", "jupyter_server", "--ip=127.0.0.1", "--allow-root"]
    command += [f"--port={free_port()}", "--IdentityProvider.token=test"]
    environment = os.environ | {"JUPYTER_RUNTIME_DIR": str(runtime)}
    with subprocess.Popen(
        command, cwd=course.root, env=environment, stderr=subprocess.DEVNULL
    ) as server:
        try:
            assert eventually(lambda: any(runtime.glob("jpserver-*-open.html")))
            yield json.loads(next(runtime.glob("jpserver-*.json")).read_text())["url"]
        finally:
            server.kill()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def test_a_written_answer_is_marked_in_formgrader_and_the_mark_survives(new_course, tmp_path):
    course = new_course(cells=[*tiny_cells(), written_cell()])
    essay = f"Because\n\n{ATTACK}\n\n</pre><script>window.attacked=1</script>"
    noisy = f"print({ATTACK!r})\n{RIGHT['double']}"
    notebook = course.notebook(f"# {ATTACK}\nx = 1", why=essay, **RIGHT | {"double": noisy})
    upload = tmp_path / "download" / f"Student {ATTACK} 017_17_assignsubmission_file" / "a.ipynb"
    upload.parent.mkdir(parents=True)
    upload.write_text(json.dumps(notebook))
    course.grade(tmp_path / "download")
    assert course.scores() == {"17": None}
    with course.gradebook() as gradebook:
        assert "<" not in gradebook.find_student("17").first_name
        gradebook.update_or_create_student("17", last_name=ATTACK)  # As a class list might.
        submission = gradebook.find_submission_notebook(TINY, TINY, "17").id

    with jupyter_server(course, tmp_path) as url, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(extra_http_headers={"Authorization": "token test"})
        page.route(lambda address: not address.startswith(url), lambda route: route.abort())
        page.goto(f"{url}formgrader/submissions/{submission}/", wait_until="networkidle")
        expect(page.locator("#test_total")).to_have_attribute("placeholder", "3")
        expect(page.get_by_text("<script>window.attacked=1</script>")).to_be_visible()
        for field, text in ("#why", "3"), ("#why-comment", "Well argued."):
            page.fill(field, text)
            with page.expect_response(lambda response: response.request.method == "PUT"):
                page.locator(field).blur()
        assert page.evaluate("window.attacked") is None

    course.set_cells([*tiny_cells(), written_cell(), new_code_cell("regrade = True")])
    course.grade()
    assert course.scores() == {"17": 8}
    assert "Well argued." in course.feedback("17")
