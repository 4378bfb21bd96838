"""The "always true" rules that need triggers, and the view with a row per response."""
