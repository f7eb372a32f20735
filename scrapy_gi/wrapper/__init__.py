"""A learned template as plain data, and the extractor generated from it."""
