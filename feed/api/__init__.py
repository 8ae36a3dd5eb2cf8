"""Routes for posts and news sources."""
