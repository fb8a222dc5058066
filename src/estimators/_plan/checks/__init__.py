"""The checks, a module per family. Each has `Check`s, and a `find` that yields their findings."""
