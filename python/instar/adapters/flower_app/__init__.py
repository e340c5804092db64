"""Runs an unmodified Flower app, and records its messages."""
