"""Every write to seeds and citizens."""
