"""Bet histories past the size of memory."""
