from tests.imports.importing import load  # noqa: F401
