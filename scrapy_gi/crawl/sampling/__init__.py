"""Deciding which pages to hold, when to learn and which wrapper reads a page. Nothing here knows the engine."""
