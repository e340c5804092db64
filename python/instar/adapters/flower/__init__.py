"""Flower's simulation runtime and strategies."""
