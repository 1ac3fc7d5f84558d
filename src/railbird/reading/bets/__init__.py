"""What the rows of a bet history mean."""
