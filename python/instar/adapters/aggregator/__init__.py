"""Calls an aggregation function on the rounds that Instar draws."""
