"""Bytes to rows and columns."""
