"""Scoring administrations, and setting the standards that they are scored against."""
