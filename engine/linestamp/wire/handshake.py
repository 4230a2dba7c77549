"""HELO, PING and PONG: both sides prove that they know the shared key, and the client its password."""

import hashlib
import hmac
import secrets
from collections.abc import Mapping

from msgspec.msgpack import encode

from linestamp.wire.errors import AuthError

SALT_BYTES = 16


def digest(*parts: bytes) -> bytes:
    return hashlib.sha512(b"".join(parts)).hexdigest().encode()


class ServerHandshake:
    """Send `helo()`, then answer the client's first message with `pong()`."""

    def __init__(self, hostname: str, key: str, users: Mapping[str, str]) -> None:
        self.hostname = hostname
        self.key = key.encode()
        self.users = {name.encode(): password.encode() for name, password in users.items()}
        self.nonce = secrets.token_bytes(SALT_BYTES)
        self.auth = secrets.token_bytes(SALT_BYTES) if users else b""

    def helo(self) -> bytes:
        return encode(["HELO", {"nonce": self.nonce, "auth": self.auth, "keepalive": True}])

    def pong(self, ping: object) -> bytes:
        match ping:
            case [b"PING", bytes(host), bytes(salt), bytes(proof), bytes(user), bytes(password_proof)]:
                pass
            case _:
                raise AuthError("expected a handshake: give the sender the shared key")
        if not hmac.compare_digest(proof, digest(salt, host, self.nonce, self.key)):
            raise AuthError("the shared key does not match")
        expected = digest(self.auth, user, self.users.get(user, b""))
        if self.users and not (hmac.compare_digest(password_proof, expected) and user in self.users):
            raise AuthError("the user name or password is wrong")
        own_proof = digest(salt, self.hostname.encode(), self.nonce, self.key)
        return encode(["PONG", True, "", self.hostname, own_proof.decode()])

    def refusal(self, error: AuthError) -> bytes:
        return encode(["PONG", False, str(error), self.hostname, ""])


class ClientHandshake:
    """Answer the server's first message with `ping()`, then give its second to `check()`."""

    def __init__(self, hostname: str, key: str, user: str = "", password: str = "") -> None:
        self.hostname = hostname
        self.key = key.encode()
        self.user = user
        self.password = password
        self.salt = secrets.token_hex(SALT_BYTES // 2)  # Fluent Bit takes only a str
        self.nonce = b""

    def ping(self, helo: object) -> bytes:
        match helo:
            case [b"HELO", {b"nonce": bytes(nonce), **options}]:
                self.nonce = nonce
            case _:
                raise AuthError("it did not open with a handshake")
        proof = digest(self.salt.encode(), self.hostname.encode(), self.nonce, self.key)
        auth = options.get(b"auth")
        password_proof = b""
        if self.user and isinstance(auth, bytes):
            password_proof = digest(auth, self.user.encode(), self.password.encode())
        return encode(["PING", self.hostname, self.salt, proof.decode(), self.user, password_proof.decode()])

    def check(self, pong: object) -> None:
        match pong:
            case [b"PONG", True, _, bytes(host), bytes(proof)]:
                if not hmac.compare_digest(proof, digest(self.salt.encode(), host, self.nonce, self.key)):
                    raise AuthError("it does not know the shared key")
            case [b"PONG", False, bytes(reason), *_]:
                raise AuthError(f"it refused the handshake: {reason.decode(errors='replace')!r}")
            case _:
                raise AuthError("it did not finish the handshake")
