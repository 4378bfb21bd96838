"""Adaptive testing: the engine, pools and comparability studies."""
