"""Formgrader itself, in a real browser."""

import contextlib
import json
import os
import socket
import subprocess
import sys

from nbformat.v4 import new_code_cell
from nbgrader.auth import Authenticator
from nbgrader.exchange import default as exchange
from playwright.sync_api import expect

from fwdcourse.grading.course import NEW_SETTINGS, Course
from tests.book.chromium import chromium
from tests.grading.courses import RIGHT, SECRET, TINY, cell, eventually, tiny_cells, written_cell

ATTACK = "<img src=x onerror=window.attacked=1>"


@contextlib.contextmanager
def jupyter_server(course, runtime):
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--ip=127.0.0.1", "--allow-root"]
    command += [f"--port={free_port()}", "--IdentityProvider.token=test"]
    command += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    folders = "JUPYTER_RUNTIME_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR"
    environment = os.environ | dict.fromkeys(folders, str(runtime))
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

    with jupyter_server(course, tmp_path) as url, chromium() as browser:
        page = browser.new_page(extra_http_headers={"Authorization": "token test"})
        page.route(lambda address: not address.startswith(url), lambda route: route.abort())
        load(page, f"{url}formgrader/submissions/{submission}/")
        expect(page.locator("#test_total")).to_have_attribute("placeholder", "3")
        expect(page.get_by_text("<script>window.attacked=1</script>")).to_be_visible()
        for field, text in ("#why", "3"), ("#why-comment", "Well argued."):
            page.fill(field, text)
            with page.expect_response(lambda response: response.request.method == "PUT"):
                page.locator(field).blur()
        assert page.evaluate("window.attacked") is None

        course.set_cells([*tiny_cells(), written_cell(), new_code_cell("regrade = True")])
        (course.root / "gradebook.db.backup").replace(course.root / "gradebook.db")
        course.grade()
        page = browser.new_page()  # Signed in by a cookie, as people are.
        page.goto(f"{url}lab/tree/reports/{TINY}/index.html?token=test")
        report = page.frame_locator(".jp-HTMLViewer iframe")
        report.get_by_text("Every student (1)").click(timeout=120_000)
        report.get_by_role("link", name="Student").click()
        expect(report.get_by_text("Well argued.")).to_be_visible()
        report.get_by_role("link", name="Back to the report").click()
        expect(report.get_by_text("Who needs attention")).to_be_visible()
    assert course.scores() == {"17": 8}
    assert "Well argued." in course.feedback("17")


def as_student(course, student, job):
    """Run one of the exchange's tools from the student's own folder, which is returned."""
    home = course.root / "homes" / student
    home.mkdir(parents=True, exist_ok=True)
    with contextlib.chdir(course.root):
        here = Course.here()
    here.directory.assignment_id, here.directory.student_id = TINY, student
    tool = job(here.directory, Authenticator(), config=here.config)
    tool.assignment_dir, tool.cache = str(home), str(home / "cache")
    with contextlib.chdir(home):
        tool.start()
    return home / TINY


def load(page, address):
    """Playwright's "networkidle" may wait for ever on a request that the last page left open."""
    page.goto(address)
    page.wait_for_function("jQuery.active === 0")


def press(page, button, row=TINY, outcome="success"):
    """Returns what the dialogue then says."""
    page.locator("tr", has_text=row).locator(f"td.{button} a").click()
    dialogue = page.locator("#success-modal, #error-modal")
    text = dialogue.inner_text(timeout=120_000)
    assert dialogue.get_attribute("id") == f"{outcome}-modal", text
    page.reload()
    return text


def save(page, button, **fields):
    for name, text in fields.items():
        page.locator(f".modal input.{name.replace('_', '-')}").fill(text)
    with page.expect_response(lambda response: response.request.method == "PUT") as saved:
        page.locator(button).click()
    assert saved.value.ok


def test_every_button_along_the_whole_exchange(new_course, tmp_path):
    course = new_course(cells=[*tiny_cells(), written_cell()])
    (tmp_path / "exchange").mkdir()
    course.configure(f"c.Exchange.root = {str(tmp_path / 'exchange')!r}")
    settings = course.root / "nbgrader_config.py"
    settings.write_bytes(settings.read_bytes().replace(NEW_SETTINGS, b""))  # As in version 0.1.1.
    course.source.with_name("private.txt").write_text(SECRET)
    released = course.root / "exercises" / TINY / f"{TINY}.ipynb"

    with jupyter_server(course, tmp_path) as url, chromium() as browser:
        page = browser.new_page(extra_http_headers={"Authorization": "token test"})
        page.route(lambda address: not address.startswith(url), lambda route: route.abort())

        def visit(place):
            load(page, f"{url}formgrader/{place}")

        visit("manage_assignments")
        press(page, "assign")
        assert list(released.parent.iterdir()) == [released] and SECRET not in released.read_text()
        for zone, shown in ("IST", "IST does not name one time zone"), ("EST", "22:00:00 UTC"):
            page.locator("td.edit a").click()
            save(page, ".modal .save", modal_duedate="2099-03-01T17:00", modal_timezone=zone)
            expect(page.locator("td.duedate")).to_contain_text(shown)
            page.reload()
        for _ in "release", "unrelease", "release":
            press(page, "release")

        def submit(student, filename, essay):
            folder = course.root / "homes" / student / TINY
            (folder / released.name).unlink()
            (folder / filename).write_text(json.dumps(course.notebook(why=essay, **RIGHT)))
            as_student(course, student, exchange.ExchangeSubmit)

        names = {"s1": released.name, "s2": "my work.ipynb"}
        for student, filename in names.items():
            as_student(course, student, exchange.ExchangeFetchAssignment)
            submit(student, filename, "It is.")
        course.hand_in("s3", **RIGHT)  # Not through the exchange.
        press(page, "collect")
        visit(f"manage_submissions/{TINY}")
        assert "s2: needs marking" in press(page, "autograde", "s2")
        assert course.rows()["s1"]["status"] == "not graded"
        course.grade()

        def mark(student, button):
            with course.gradebook() as gradebook:
                visit(f"submissions/{gradebook.find_submission_notebook(TINY, TINY, student).id}/")
            save(page, f".panel-heading:has(#why) .{button}")
            page.get_by_role("link", name="Next").click()

        mark("s1", "full-credit")
        mark("s2", "no-credit")
        submit("s1", released.name, "It is not.")
        visit("manage_assignments")
        press(page, "collect")
        assert "It is." in next(course.root.glob("submitted/s1/.earlier/*/*.ipynb")).read_text()
        visit(f"manage_submissions/{TINY}")
        assert "Mark it again" in press(page, "autograde", "s1")
        press(page, "autograde", "s2")
        assert course.scores() == {"s1": None, "s2": 5, "s3": 5}
        mark("s1", "mark-graded")

        visit("manage_students")
        page.locator("tr", has_text="s1").locator("td.edit a").click()
        save(page, ".modal .save", modal_last_name="Corrected")
        page.reload()
        page.get_by_text("Add new student").click()
        save(page, ".modal .save", id="s4")
        visit(f"manage_submissions/{TINY}")
        press(page, "generate-feedback", "s1")
        press(page, "release-feedback", "s1")
        visit("manage_assignments")
        press(page, "generate-feedback")
        assert "Not sent to s3" in press(page, "release-feedback")
        for student, words in ("s1", "Corrected"), ("s2", "It is."):
            folder = as_student(course, student, exchange.ExchangeFetchFeedback)
            [returned] = folder.glob("feedback/*/*.html")
            assert words in returned.read_text() == course.feedback(student)
        assert course.scores() == {"s1": 9, "s2": 5, "s3": 5}

        more = cell("assert total([]) == 0", "test_empty", points=1)
        course.set_cells([*tiny_cells(), more, written_cell()])
        press(page, "assign")
        course.source.write_text(course.source.read_text().replace("HIDDEN", "HIDEN"))
        press(page, "assign", outcome="error")
        assert "total([])" in released.read_text() and SECRET not in released.read_text()
        page.get_by_role("link", name="Add new assignment").click()
        save(page, ".modal .save", name="other", duedate="2099-03-01T17:00", timezone="-0500")
        expect(page.locator("tr", has_text="other")).to_contain_text("22:00:00 UTC")
