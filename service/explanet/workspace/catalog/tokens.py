"""Tokens for the HTTP API. Only their hashes are stored."""

import secrets
from datetime import UTC, datetime
from hashlib import sha256
from typing import get_args

from sqlalchemy import delete, or_, select
from sqlalchemy.dialects.sqlite import insert

from explanet.model.errors import NotFoundError, OptionError, WorkspaceError
from explanet.model.records import Scope, Token
from explanet.model.schedule import duration
from explanet.workspace.catalog.database import Database
from explanet.workspace.catalog.schema import tokens


class Tokens:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, name: str, scope: Scope = "read", expires: str | None = None) -> str:
        """A new secret, which cannot be shown again. `expires` is a time such as `90d`."""
        if scope not in get_args(Scope):
            raise OptionError(f'The scope is "read" or "write", not {scope!r:.40}.')
        secret, now = f"explanet_{secrets.token_urlsafe(32)}", datetime.now(UTC)
        try:
            expires_at = None if expires is None else now + duration(expires)
        except ValueError as error:
            raise OptionError(f"For --expires, {error}.") from None
        row = insert(tokens).values(
            name=name, digest=_digest(secret), scope=scope, created_at=now, expires_at=expires_at
        )
        if not self._database.write(row.on_conflict_do_nothing().returning(tokens.c.name)):
            raise WorkspaceError(f'There is a token "{name}" already. Revoke it, or name another.')
        return secret

    def list(self) -> list[Token]:
        return [Token.model_validate(row) for row in self._database.read(select(tokens))]

    def revoke(self, name: str) -> None:
        removal = delete(tokens).where(tokens.c.name == name).returning(tokens.c.name)
        if not self._database.write(removal):
            raise NotFoundError(f'There is no token "{name}".')

    def scope_of(self, secret: str) -> Scope | None:
        is_live = or_(tokens.c.expires_at.is_(None), tokens.c.expires_at > datetime.now(UTC))
        found = self._database.read(
            select(tokens.c.scope).where(tokens.c.digest == _digest(secret), is_live)
        )
        return found[0][0] if found else None


def _digest(secret: str) -> str:
    """A secret has 256 random bits, so a slow hash would add nothing."""
    return sha256(secret.encode()).hexdigest()
