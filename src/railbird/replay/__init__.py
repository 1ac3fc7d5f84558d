"""Walk-forward replay of forecasts, stakes and settlement."""
