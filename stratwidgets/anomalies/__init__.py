"""Geometric anomaly detection by local persistent cohomology."""
