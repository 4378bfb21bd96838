"""The item editor."""
