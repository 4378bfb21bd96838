"""What live delivery stores beside sittings."""
