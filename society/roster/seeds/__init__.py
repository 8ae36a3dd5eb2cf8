"""Seeds as their owners handle them, whether or not they are citizens."""
