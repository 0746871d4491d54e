"""Give the theme our page template and fwdlib's colours."""

from pathlib import Path

from sphinx.application import Sphinx
from sphinx.config import Config

from fwdlib import palette


def configure(app: Sphinx, config: Config) -> None:
    config.templates_path = [str(Path(__file__).parent / "templates"), *config.templates_path]
    colours = {name: getattr(palette, name) for name in ("W", "b", "z", "a", "NEGATIVE")}
    config.html_context = {**config.html_context, "palette": colours}


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("config-inited", configure)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
