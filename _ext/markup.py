"""Adjust what MyST makes of a page, so that its author need not."""

import re

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging

logger = logging.getLogger(__name__)


def label_plotting_code(app: Sphinx, doctree: nodes.document) -> None:
    for cell in doctree.findall(nodes.container):
        if cell.get("hide_mode") == "input" and cell.next_node(nodes.image):
            cell["prompt_show"] = "Show the plotting code"
            cell["prompt_hide"] = "Hide the plotting code"


def require_alt_text(app: Sphinx, doctree: nodes.document) -> None:
    for image in doctree.findall(nodes.image):
        if not image.get("alt", "").strip():
            logger.warning("This image has no alt text.", location=image)


def prepare_equations(app: Sphinx, doctree: nodes.document) -> None:
    """Work round two habits of sphinxcontrib-katex.

    It gives amsmath environments no delimiters, and writes displayed TeX without escaping it.
    """
    for equation in doctree.findall(nodes.math_block):
        equation["nowrap"] = False
        equation[:] = [nodes.Text(re.sub(r"(?<!\\)([<&])", r"\1 ", equation.astext()))]


def setup(app: Sphinx) -> dict[str, bool]:
    for step in (label_plotting_code, require_alt_text, prepare_equations):
        app.connect("doctree-read", step)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
