"""What happened to each day, and what was delivered."""
