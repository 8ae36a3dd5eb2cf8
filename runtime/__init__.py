"""What knows nothing of citizens: settings, jobs, the clock, live events, HTTP and models."""
