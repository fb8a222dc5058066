"""The plan of a training job."""
