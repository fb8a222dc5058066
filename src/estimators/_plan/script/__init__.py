"""One reading of a user's script, for every kind of job. It is parsed, never run."""
