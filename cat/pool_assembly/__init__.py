"""The run that builds an exam's parallel pools, and its page."""
