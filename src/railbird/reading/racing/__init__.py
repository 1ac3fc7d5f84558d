"""Race cards, results and forecasts."""
