import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from claimbook.stack.children import IMPORT_ROOT


def test_every_dependency_is_pinned_to_a_version_that_it_allows():
    project = tomllib.loads((IMPORT_ROOT / "pyproject.toml").read_text())
    lines = (IMPORT_ROOT / "requirements.txt").read_text().splitlines()
    pins = dict(line.split()[0].split("==") for line in lines if line[0].isalpha())
    for needed in map(Requirement, project["project"]["dependencies"] + project["dependency-groups"]["dev"]):
        pinned = pins.get(canonicalize_name(needed.name))
        assert pinned and pinned in needed.specifier, f"{needed}: run `make pins`"
