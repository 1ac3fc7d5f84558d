"""Who is really good: insight over the odds, and skill told from luck."""
