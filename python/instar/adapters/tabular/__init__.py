"""Classifiers that have fit and predict."""
