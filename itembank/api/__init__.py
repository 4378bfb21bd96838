"""What every route of the API shares, and the management routes."""
