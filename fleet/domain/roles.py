from enum import StrEnum

from msgspec import Struct

from fleet.domain.errors import ForbiddenError


class Role(StrEnum):
    """Each role may do all that the ones before it may."""

    VIEWER = "viewer"
    OPERATOR = "operator"
    ADMIN = "admin"


class Actor(Struct, frozen=True):
    """Whoever is asking: a signed-in user, a token or the command line."""

    name: str
    role: Role

    def can(self, role: Role) -> bool:
        ranks = list(Role)
        return ranks.index(self.role) >= ranks.index(role)

    def require(self, role: Role) -> None:
        if not self.can(role):
            raise ForbiddenError(f"This needs the {role} role, and yours is {self.role}.")

    @property
    def is_operator(self) -> bool:
        return self.can(Role.OPERATOR)

    @property
    def is_admin(self) -> bool:
        return self.can(Role.ADMIN)


COMMAND_LINE = Actor("command line", Role.ADMIN)
