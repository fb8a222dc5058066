"""What planning knows of the world."""

# Placeholders for what a plan cannot know without asking AWS, or that is missing.
UNKNOWN_ACCOUNT = "<account>"
UNKNOWN_ROLE = "<role>"
UNKNOWN_IMAGE = "<image>"
PLACEHOLDERS = (UNKNOWN_ACCOUNT, UNKNOWN_ROLE, UNKNOWN_IMAGE)
