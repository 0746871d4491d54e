"""`fwdcourse start`: a student's own copies of the notebooks."""

from pathlib import Path

from fwdcourse.commands.installed import released_notebooks
from fwdcourse.errors import CourseError


def start(folder: Path) -> int:
    if folder.exists() and not folder.is_dir():
        raise CourseError(f"{folder} is a file. Name a folder to put the notebooks in.")
    folder.mkdir(parents=True, exist_ok=True)
    for released in released_notebooks().values():
        copy = folder / released.name
        try:
            with copy.open("xb") as file:
                file.write(released.read_bytes())
            print(f"Copied  {copy}")
        except FileExistsError:
            print(f"Kept    {copy}, which was already there")
    print(f'\nTo begin, run: jupyter lab "{folder}"')
    return 0
