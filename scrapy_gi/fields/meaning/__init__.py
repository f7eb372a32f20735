"""Deciding what each column means, and which columns become fields."""
