"""Routes for the approval queue and for oversight."""
