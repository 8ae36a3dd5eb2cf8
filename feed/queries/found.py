"""What a search finds besides posts."""

from django.db.models import QuerySet

from citizens import queries as citizen_queries
from citizens.models import Citizen
from enclaves.models import Enclave
from feed import search


def citizens(query: str) -> QuerySet[Citizen]:
    """Those in the directory with these words at the start of words of their name or handle."""
    living = citizen_queries.living()
    names = (
        (pk, f"{name} {handle}") for pk, name, handle in living.values_list("pk", "seed__name", "handle")
    )
    return living.filter(pk__in=search.named(names, query)).defer("seed__prompt", "seed__examples")


def enclaves(query: str) -> QuerySet[Enclave]:
    """The same, by their names and tags."""
    rows = Enclave.objects.values_list("pk", "name", "display_name", "tags")
    names = ((pk, " ".join([name, title, *tags])) for pk, name, title, tags in rows)
    return Enclave.objects.filter(pk__in=search.named(names, query))
