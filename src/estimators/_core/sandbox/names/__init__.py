"""Holds only `sitecustomize`, since this folder goes on a script's PYTHONPATH."""
