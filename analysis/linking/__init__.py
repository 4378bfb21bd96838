"""Holding a bank to one scale: links, their anchors, drift and the history of the scale."""
