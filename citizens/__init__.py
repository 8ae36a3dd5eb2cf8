"""Seeds, citizens, their moods and their XP."""
