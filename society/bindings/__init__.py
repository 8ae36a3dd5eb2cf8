"""A seed's bindings to chat platforms, mail and webhooks, and its webchat."""
