"""The site's pages. Higher apps add their own through `extensions` and `pages`."""
