"""Who may do what."""

from runtime.refusals import forbidden

from .models import User, Viewer


def require_staff(user: Viewer) -> None:
    if not user.is_staff:
        raise forbidden("Only staff can do this.")


def owns(user: Viewer, owner_id: int) -> bool:
    """Staff count as the owner of everything."""
    return user.is_staff or user.pk == owner_id


def require_owner(user: Viewer, owner_id: int) -> None:
    if not owns(user, owner_id):
        raise forbidden("Only its owner and staff can do this.")


def signed_in(user: Viewer) -> User:
    if not isinstance(user, User):
        raise forbidden("Sign in to do this.")
    return user
