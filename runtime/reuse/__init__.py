"""Compiling a query once, and running it many times.

For a small query, Django takes several times longer to build the SQL than the database takes to answer.
A model that inherits `rows.Row` is queried and saved as any other, but its SQL is kept.

    recipes      the calls that made a queryset, with their values taken out
    statements   a recipe's SQL, and where each value goes
    querysets    the queryset that keeps a recipe, and leaves anything unusual to Django
    rows         the base class, and saving
"""
