"""Run a command as one host of a local job: with its own /opt/ml, and no child left behind.

The modules here run in helper processes that must start fast, so they use the standard library
alone.
"""
