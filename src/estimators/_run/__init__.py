"""Launch a plan on a back end, and follow what it made."""
