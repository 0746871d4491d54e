"""Writes constraints.txt from the installed versions of all that pyproject.toml asks for."""

import tomllib
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

ROOT = Path(__file__).parents[1]
HEADER = "# The tested versions. `make constraints` writes this file from what .venv holds.\n"


def installed_versions(wanted: list[str]) -> dict[str, str]:
    """What is wanted and installed, with everything that it needs in turn."""
    versions: dict[str, str] = {}
    pending, seen = [Requirement(text) for text in wanted], set()
    while pending:
        requirement = pending.pop()
        name = canonicalize_name(requirement.name)
        extras = {"", *requirement.extras}
        if (key := (name, frozenset(extras))) in seen:
            continue
        seen.add(key)
        try:
            found = metadata.distribution(name)
        except metadata.PackageNotFoundError:
            continue
        versions[name] = Version(found.version).public  # 2.13.0+cpu is one build of 2.13.0.
        for needed in map(Requirement, found.requires or []):
            if not needed.marker or any(needed.marker.evaluate({"extra": e}) for e in extras):
                pending.append(needed)
    return versions


def main() -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    wanted = sum(project["optional-dependencies"].values(), project["dependencies"])
    pins = [f"{name}=={version}\n" for name, version in sorted(installed_versions(wanted).items())]
    (ROOT / "constraints.txt").write_text(HEADER + "".join(pins), encoding="utf-8")


if __name__ == "__main__":
    main()
