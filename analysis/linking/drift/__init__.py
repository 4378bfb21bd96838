"""Each item's difficulty over time."""
