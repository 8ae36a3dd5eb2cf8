"""What stands between a draft and the public, and what happens to a post that should not be there."""
