"""The whole bank as one file."""
