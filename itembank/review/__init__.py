"""Review, assignments and notices."""
