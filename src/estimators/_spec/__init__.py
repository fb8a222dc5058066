"""The typed core: options, the job they describe, and its request. It has no side effects."""
