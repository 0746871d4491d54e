# `make course` builds the book and grades a generated class. `make test` runs every check.
# Both set up .venv first. PYTHON chooses the interpreter that it is made from.

PYTHON ?= python3
# On Linux, PyTorch comes from here. For PyPI's GPU build of several gigabytes: make TORCH_INDEX=
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu
PORT ?= 8000
SITE := _build/forward-propagation
LOWEST := _build/lowest
RUN := .venv/bin/python
INSTALL := $(RUN) -m pip install --quiet --no-compile --constraint constraints.txt

# Without bytecode, each of the many Pythons that a build or the tests start compiles it afresh.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: course book pdf site serve test lint gpt2 lowest fetch chromium browser constraints

course: site
	$(RUN) -m sample_class
	@$(RUN) -c "from pathlib import Path; \
	print('The book:               ', Path('_build/html/index.html').resolve().as_uri())"
	@echo "The students' site:      make serve"

book: .venv/compiled fetch
	$(RUN) -m _ext.build

pdf: book browser
	$(RUN) -m _ext.pdf

# The unpacked handout. HANDOUT takes its arguments, as in: make site HANDOUT="01-notation"
site: book
	$(RUN) -m fwdcourse handout $(HANDOUT) --output $(SITE).zip
	@rm -rf $(SITE)
	@$(RUN) -m zipfile --extract $(SITE).zip _build

serve:
	@[ -d $(SITE) ] || $(MAKE) site
	$(RUN) -m http.server $(PORT) --bind 127.0.0.1 --directory $(SITE)

test:
	@$(MAKE) --no-print-directory --jobs 3 lint chromium fetch .venv/compiled browser
	$(RUN) -m pytest -n 2 --dist loadgroup

lint: .venv/test.installed
	$(RUN) -m ruff check
	$(RUN) -m ruff format --check
	$(RUN) -m mypy

# Runs chapter 10's pages on the real GPT-2, a download of 548 MB, and keeps their outputs.
gpt2: .venv/test.installed
	$(RUN) -m scripts.refresh_gpt2

# Grades the model answers on the lowest versions that pyproject.toml allows.
lowest: $(LOWEST)/bin/python
	PYTHONPATH= $< scripts/try_lowest.py

$(LOWEST)/bin/python:
	$(PYTHON) -m venv $(LOWEST)

# Python for the browser, pinned. Without npm, this says what is missing and goes on.
fetch: | $(RUN)
	@$(RUN) -m browser.fetch
	@$(RUN) -m browser.lite.fetch

# The system's own package needs nothing from .venv, so it can arrive while pip is busy.
chromium:
	@scripts/install_browser.sh

browser: chromium .venv/test.installed
	@scripts/install_browser.sh $(RUN)

# Records what .venv holds now as the tested versions.
constraints:
	$(RUN) scripts/write_constraints.py

$(RUN):
	@$(PYTHON) -c "import sys; sys.version_info >= (3, 11) or \
	sys.exit('The course needs Python 3.11 or later. Name one, as in: make PYTHON=python3.12')"
	$(PYTHON) -m venv .venv

.venv/course.installed: pyproject.toml constraints.txt | $(RUN)
	@echo "Installing into .venv. The first time, this takes a few minutes."
	@# A build that pip has at hand comes first, so that this needs no network if there is one.
	@[ "$$(uname)" != Linux ] || [ -z "$(TORCH_INDEX)" ] \
	|| $(INSTALL) --no-deps --no-index torch 2>/dev/null \
	|| $(INSTALL) --no-deps --index-url $(TORCH_INDEX) --retries 1 --timeout 15 torch \
	|| echo "PyTorch's CPU build is out of reach, so this installs its GPU build of several GB."
	$(INSTALL) --editable ".[instructor,book]"
	@touch $@

# Quicker than pip at this. Python would do it on import, but the grader's sandbox cannot keep it.
# A few libraries ship files that are not valid here, which is why a failure is passed over.
.venv/compiled: .venv/course.installed
	@$(RUN) -W ignore -m compileall -qq -j 0 -x '/(tests?|transformers)/' .venv/lib || true
	@touch $@

.venv/test.installed: .venv/course.installed
	$(INSTALL) --editable ".[instructor,book,test]"
	@touch $@
