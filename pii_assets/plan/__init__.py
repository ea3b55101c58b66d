"""What a change would expose or break, worked out with no data and no key."""
