"""The one lifecycle of every analysis. Higher apps add a kind of run by registering it."""
