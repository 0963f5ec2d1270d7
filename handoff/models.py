"""Django looks for an app's models here. Each is defined beside the code that uses it."""

from handoff.portfolio.models import SearchEntry, SearchProgress, SearchWord

__all__ = ["SearchEntry", "SearchProgress", "SearchWord"]
