from tests.imports.clicking import wizard  # noqa: F401
from tests.imports.importing import load  # noqa: F401
