"""A response as one element tree, and the text, URLs and pictures in it."""
