"""The rotation calendar."""
