"""Classifiers, regressors and transformers that follow scikit-learn's conventions."""
