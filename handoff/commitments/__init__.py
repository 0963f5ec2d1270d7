"""Promises, goals and risks: claims like any other, with forms of their own."""
