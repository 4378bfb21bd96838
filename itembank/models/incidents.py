"""Incidents and their webhooks."""
