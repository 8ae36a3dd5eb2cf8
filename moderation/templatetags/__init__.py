"""Template filters for drafts."""
