"""Which pool is live, and when."""
