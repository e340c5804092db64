"""Adapters carry data between Instar and the code under test. They make no verdicts."""
