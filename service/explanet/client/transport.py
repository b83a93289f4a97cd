"""Requests to the server. Its refusals come back as the errors that they were there."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx
import pyarrow as pa

from explanet.model import errors
from explanet.model.errors import ExplanetError, OptionError, ServiceError
from explanet.model.options import plain
from explanet.model.requests import ARROW

_CONNECT_SECONDS = 10
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Transport:
    def __init__(self, url: str, token: str | None, timeout: float) -> None:
        try:
            address = httpx.URL(url)
        except httpx.InvalidURL:
            address = httpx.URL()
        if address.scheme not in ("http", "https") or address.userinfo:
            raise OptionError("Give the server's address as, say, http://localhost:8750.")
        if token and not (token.isascii() and token.isprintable()):
            raise OptionError("The token holds characters that no token has.")
        self.url, self._timeout = url.rstrip("/"), timeout
        self._http = httpx.Client(
            base_url=f"{self.url}/api",
            headers={"Authorization": f"Bearer {token}"} if token else None,
            timeout=httpx.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
            # A proxy cannot reach this machine's loopback, and has no need to see the token.
            trust_env=address.host not in _LOOPBACK,
        )

    def json(self, verb: str, path: str, body: object = None, **parameters: object) -> Any:
        with self._exchange(verb, path, body, parameters, "application/json") as response:
            return json.loads(response.read() or "null")

    def table(
        self, verb: str, path: str, body: object = None, **parameters: object
    ) -> tuple[pa.Table, dict[str, Any]]:
        """Rows, and the facts that came with them."""
        with self._exchange(verb, path, body, parameters, ARROW) as response:
            table = pa.ipc.open_stream(response.read()).read_all()
        return table.replace_schema_metadata(), json.loads(table.schema.metadata[b"explanet"])

    def download(self, path: str, file: Path, **parameters: object) -> None:
        with self._exchange("GET", path, None, parameters, "*/*") as reply, file.open("wb") as copy:
            copy.writelines(reply.iter_bytes())

    def close(self) -> None:
        self._http.close()

    @contextmanager
    def _exchange(
        self, verb: str, path: str, body: object, parameters: Mapping[str, Any], accept: str
    ) -> Iterator[httpx.Response]:
        try:
            with self._http.stream(
                verb,
                path,
                content=None if body is None else json.dumps(body, default=_sendable),
                params={name: value for name, value in parameters.items() if value is not None},
                headers={"Accept": accept, "Content-Type": "application/json"},
            ) as response:
                if not response.is_success:
                    raise self._error_in(response)
                yield response
        except httpx.TimeoutException:
            raise ServiceError(f"{self.url} did not answer within {self._timeout:g} s.") from None
        except httpx.HTTPError as error:
            raise ServiceError(f"Cannot reach {self.url}: {error}") from None
        except (json.JSONDecodeError, pa.ArrowInvalid):
            raise ServiceError(f"{self.url} does not answer as an explanet server does.") from None

    def _error_in(self, response: httpx.Response) -> ExplanetError:
        with suppress(AttributeError, KeyError, TypeError, ValueError):
            problem = json.loads(response.read())
            kind = getattr(errors, problem["error"])
            if issubclass(kind, ExplanetError):
                return kind(problem["message"])  # type: ignore[no-any-return]
        return ServiceError(f"{self.url} answered {response.status_code} {response.reason_phrase}.")


def _sendable(value: object) -> object:
    simple = list(value) if isinstance(value, range) else plain(value)
    if simple is value:
        raise OptionError(f"A value of type {type(value).__name__} cannot be sent.")
    return simple
