"""Exams, their rules and their pools, in the database."""
