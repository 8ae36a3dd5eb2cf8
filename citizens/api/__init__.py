"""Routes for personalities, and for the mood and standing of citizens."""
