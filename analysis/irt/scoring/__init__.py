"""From responses to abilities, reported scores and decisions."""
