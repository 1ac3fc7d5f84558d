"""How much to stake: expected value, likely profit and loss limits."""
