"""Instar, a metamorphic tester for machine-learning code. Every worker imports this, so keep it light."""
