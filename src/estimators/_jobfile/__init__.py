"""Job files: YAML or JSON that describes an estimator and its inputs."""
