"""Which horse is live: ratings and chances from form."""
