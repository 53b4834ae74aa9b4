import copy
import secrets
from dataclasses import dataclass


@dataclass
class _Session:
    user: str | None
    data: dict
    began: float
    used: float


class Sessions:
    def __init__(self, clock, idle: float, lifetime: float, per_user: int) -> None:
        self._clock, self._idle, self._lifetime, self._per_user = clock, idle, lifetime, per_user
        # In order of last use.
        self._sessions: dict[str, _Session] = {}

    def start(self) -> str:
        return self._begin(None, {})

    def get(self, sid: str) -> tuple[str | None, dict]:
        session = self._use(sid)
        return session.user, copy.deepcopy(session.data)

    def put(self, sid: str, key: str, value) -> None:
        self._use(sid).data[key] = copy.deepcopy(value)

    def log_in(self, sid: str, user: str) -> str:
        inherits = self._is_live(sid) and self._sessions[sid].user in (None, user)
        data = self._sessions[sid].data if inherits else {}
        self.log_out(sid)
        sid = self._begin(user, data)
        for surplus in self._of(user)[: -self._per_user]:
            self.log_out(surplus)
        return sid

    def count(self, user: str) -> int:
        return len(self._of(user))

    def log_out(self, sid: str) -> None:
        self._sessions.pop(sid, None)

    def password_changed(self, sid: str) -> None:
        if not self._is_live(sid) or not self._sessions[sid].user:
            raise KeyError
        for other in set(self._of(self._sessions[sid].user)) - {sid}:
            self.log_out(other)

    def _begin(self, user: str | None, data: dict) -> str:
        sid, now = secrets.token_urlsafe(), self._clock()
        self._sessions[sid] = _Session(user, data, now, now)
        return sid

    def _is_live(self, sid: str) -> bool:
        session = self._sessions.get(sid)
        return session is not None and self._clock() < min(
            session.used + self._idle, session.began + self._lifetime
        )

    def _use(self, sid: str) -> _Session:
        if not self._is_live(sid):
            raise KeyError
        session = self._sessions[sid] = self._sessions.pop(sid)
        session.used = self._clock()
        return session

    def _of(self, user: str) -> list[str]:
        return [sid for sid, s in self._sessions.items() if s.user == user and self._is_live(sid)]
