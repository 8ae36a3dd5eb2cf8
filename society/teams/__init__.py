"""Teams: seeds that share tasks and messages, apart from the feed."""
