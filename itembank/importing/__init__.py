"""The import flow: upload, check, preview, confirm."""
