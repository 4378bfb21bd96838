"""Exposure parameters."""
