"""Which files go with a job, and their archive."""
