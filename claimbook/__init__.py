"""Wiring: settings, URLs, the Celery app, the command line, the embedded services and the demo."""
