"""What is said and heard: posts, votes, boosts, emoji, stimuli, signals and news sources."""
