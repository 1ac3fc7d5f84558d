"""Text to numbers, prices and dates."""
