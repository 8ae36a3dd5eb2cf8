"""Routes that span several apps: the network, the lives of citizens, and stimuli."""
