"""What the formats of item files share: their text, their scoring, and the gathering of what they hold."""
