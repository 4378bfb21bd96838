"""The pool comparability study, as a kind of run."""
