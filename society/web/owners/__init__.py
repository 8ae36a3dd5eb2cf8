"""Pages for owners: their citizens, seeds and teams."""
