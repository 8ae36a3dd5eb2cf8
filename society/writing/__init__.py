"""From a wish to a draft."""
