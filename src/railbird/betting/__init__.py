"""What a bet is and what it pays: the tables that every command shares."""
