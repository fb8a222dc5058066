"""Hyperparameter tuning: the request, where it is sent, and a search run on this machine."""
