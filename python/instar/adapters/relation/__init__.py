"""Calls the functions behind the user's own relations."""
