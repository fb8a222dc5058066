"""The plans of models, endpoints and transform jobs."""
