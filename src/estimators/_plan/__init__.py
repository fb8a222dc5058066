"""From options to a checked plan. Nothing here calls AWS."""
