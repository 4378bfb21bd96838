"""Writing assignments, and notices to people."""
