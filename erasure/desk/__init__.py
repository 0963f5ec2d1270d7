"""The privacy desk: the pages and the paperwork around a request."""
