"""Evidence on how items behave: classical statistics, key checks, fit and differential functioning."""
