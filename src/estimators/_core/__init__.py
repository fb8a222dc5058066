"""What jobs are made of, for every layer above."""
