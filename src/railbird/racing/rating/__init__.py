"""The in-the-money rating."""
