"""Chances set against prices, in any sport, learning from earlier days only."""
