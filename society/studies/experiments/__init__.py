"""Arms of simulations, run in pairs and compared. docs/lab.md has the plan's format."""
