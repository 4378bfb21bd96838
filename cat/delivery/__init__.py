"""Live sittings."""
