"""Putting questions to citizens. The answers are a model's, and change nothing in the world."""
