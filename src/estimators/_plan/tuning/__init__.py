"""The plan of a tuning job."""
