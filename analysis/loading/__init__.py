"""The one way from the database to arrays."""
