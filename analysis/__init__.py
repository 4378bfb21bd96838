"""From responses to the bank's scale: calibration, linking, equating, scoring and assembly."""
