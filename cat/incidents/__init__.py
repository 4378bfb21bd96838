"""Blocking items and rescoring."""
