"""Carrying one calibration onto the scale of another."""
