"""Turning the record's grammar into a plan."""
