from collections.abc import Callable
from typing import Any

from django.utils.module_loading import import_string


def deferred(path: str) -> Callable[..., Any]:
    """The function at a dotted path, imported when first called. For hooks, which every command registers."""
    return lambda *arguments: import_string(path)(*arguments)
