"""The Django project. It names the other apps only as strings."""
