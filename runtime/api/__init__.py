"""The shapes that all routes of the JSON API share."""
