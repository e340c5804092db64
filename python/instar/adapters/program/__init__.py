"""Runs the user's federated function or script, in a new child process each time."""
