"""Pages that hand items out."""
