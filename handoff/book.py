"""The accounts that one colleague owns."""

from access.models import User
from access.policy import UserRequest
from access.roles import Role
from claims.models import ACCOUNT
from claims.reading import NOW
from gate.errors import NotFound
from handoff.portfolio.criteria import of_kind, owned_by
from handoff.portfolio.listing import list_ids
from handoff.portfolio.scope import Scope
from ui.paging import Sort, Window

LARGEST_BOOK = 2_000


def book_of(owner: User) -> list[int]:
    """From the largest ARR. One more than LARGEST_BOOK means that there are more still."""
    criteria = [of_kind(ACCOUNT), owned_by(owner)]
    return list_ids(scope=Scope(NOW), criteria=criteria, sort=Sort("arr", True), window=Window(size=LARGEST_BOOK))


def owners() -> list[User]:
    """With those who have left, whose books still need a new owner."""
    return list(User.objects.filter(roles__contains=[Role.AGENT]).order_by("name", "username"))


def owner_asked_for(request: UserRequest) -> User:
    """The colleague in `?owner=`, or else the user."""
    number = request.GET.get("owner") or str(request.user.id)
    if owner := number.isdecimal() and len(number) < 10 and User.objects.filter(id=int(number)).first():
        return owner
    raise NotFound("There is no such colleague.")
