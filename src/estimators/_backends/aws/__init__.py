"""Clients, identity, buckets and defaults: what a `Session` is made of."""
