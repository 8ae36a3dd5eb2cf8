"""Claims on which citizens take sides, and their stances."""
