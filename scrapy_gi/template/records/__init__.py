"""Finding and ranking the candidates for a page's record."""
