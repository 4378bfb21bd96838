"""Uploaded files that await confirmation."""
