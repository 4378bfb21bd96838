"""An exam's annual report."""
