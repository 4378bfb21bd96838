"""Equating forms, and the conversion tables that score them."""
