"""The pages of review and assignments."""
