"""Pages to a grammar, and its candidate records with their slots."""
