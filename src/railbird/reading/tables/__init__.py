"""Rows and columns to a table whose columns have roles."""
