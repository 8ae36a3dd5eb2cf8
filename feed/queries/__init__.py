"""Every read of posts and stimuli, with who may see what."""
