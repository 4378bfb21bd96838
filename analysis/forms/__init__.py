"""Blueprints, fixed forms and writing needs: their runs, actions and pages."""
