"""Decoded JSON or XML as records: where the lists are, their columns, and the element tree that shows them."""
