"""The back end that runs jobs on this machine."""
