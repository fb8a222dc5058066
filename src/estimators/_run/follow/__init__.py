"""Following a job, on any back end."""
