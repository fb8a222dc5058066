"""How a followed job is shown."""
