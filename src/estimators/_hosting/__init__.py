"""Models, endpoints and batch transforms, below the public classes."""
