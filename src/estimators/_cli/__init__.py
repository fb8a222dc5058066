"""The `estimators` command, a module per command. Each loads what it needs when it runs."""
