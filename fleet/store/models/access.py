from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models

from fleet.domain.roles import Role

ROLE_CHOICES = [(role.value, role.value) for role in Role]


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(username=User.normalize_username(username or ""))


class User(AbstractBaseUser):
    username = models.CharField(max_length=254, unique=True)
    role = models.CharField(max_length=10, choices=ROLE_CHOICES, default=Role.VIEWER)
    is_active = models.BooleanField(default=True)
    oidc_subject = models.TextField(default="")
    """The issuer's own id for this person, which an email address handed on does not carry."""

    USERNAME_FIELD = "username"
    objects = UserManager()

    @classmethod
    def normalize_username(cls, username: str) -> str:
        return super().normalize_username(username).strip().lower()


class Token(models.Model):
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    role = models.CharField(max_length=10, choices=ROLE_CHOICES, default=Role.VIEWER)
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)
    used_at = models.DateTimeField(null=True)


class AuditEntry(models.Model):
    time = models.DateTimeField(auto_now_add=True, db_index=True)
    actor = models.TextField()
    action = models.TextField()
    subject = models.TextField()
    detail = models.TextField()


class SignInFailure(models.Model):
    time = models.DateTimeField(db_index=True)
    username = models.TextField()
    address = models.TextField()
