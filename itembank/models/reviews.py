"""The review of items."""
