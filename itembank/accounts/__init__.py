"""Logins, invitations and second factors."""
