"""Every write to drafts, reports and the moderation log."""
