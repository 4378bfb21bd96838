"""Calibration as a stored run: from administrations to proposed parameter versions."""
