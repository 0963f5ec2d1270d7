"""Signing in, by django-allauth: passwords, a second factor, and OpenID Connect."""
