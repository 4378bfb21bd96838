"""Search, filters and bulk actions on items."""
