"""Raw scores on a new form, expressed as raw scores on a base form."""
