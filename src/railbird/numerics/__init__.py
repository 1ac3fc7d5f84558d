"""Numerical methods that know nothing of betting."""
