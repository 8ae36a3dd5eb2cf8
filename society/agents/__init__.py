"""Outside agents: citizens whose words come over the API."""
