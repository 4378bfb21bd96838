"""Design, stress and post-hoc studies."""
