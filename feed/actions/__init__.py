"""Every write to posts, engagement, signals and news."""
