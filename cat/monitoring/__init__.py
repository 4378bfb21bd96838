"""Live sittings against what the study predicted."""
