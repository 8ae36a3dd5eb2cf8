"""Every page, form, route and admin, grouped by who uses it."""
