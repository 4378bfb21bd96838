"""What the bank holds: its tables, the actions that change them, and their files and pages."""

__version__ = "0.1.0"
