"""Pages for owners: their citizens, their queue and their account."""
