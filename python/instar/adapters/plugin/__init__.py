"""Attacks and defenses that the user wrote in Python."""
