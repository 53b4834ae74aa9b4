import json
import sqlite3
import uuid
from contextlib import closing

SCHEMA = """CREATE TABLE IF NOT EXISTS jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, payload TEXT NOT NULL, grp TEXT,
    tries INTEGER NOT NULL DEFAULT 0, token TEXT,
    ends REAL  -- when the latest attempt failed, or will have
)"""
PUT = "INSERT INTO jobs (payload, grp) VALUES (:payload, :grp) RETURNING id"
CLAIM = """UPDATE jobs SET tries = tries + 1, token = :token, ends = :now + :lease WHERE id = (
    SELECT min(id) FROM jobs AS job
    WHERE tries < :attempts AND (tries = 0 OR ends + min(1 << tries, 3600) <= :now) AND NOT EXISTS (
        SELECT 1 FROM jobs
        WHERE grp = job.grp AND id < job.id AND (tries < :attempts OR ends > :now)
    )
) RETURNING id, token, payload"""
ACK = "DELETE FROM jobs WHERE token = :token AND ends > :now RETURNING id"
FAIL = "UPDATE jobs SET ends = :now, token = NULL WHERE token = :token AND ends > :now RETURNING id"
DEAD = "SELECT id, payload FROM jobs WHERE tries >= :attempts AND ends <= :now ORDER BY id"


class JobQueue:
    def __init__(self, path, clock, lease=30, attempts=3):
        self._path = path
        self._clock = clock
        self._settings = {"lease": lease, "attempts": attempts}
        self._run(SCHEMA)

    def put(self, payload, group=None):
        return self._run(PUT, payload=json.dumps(payload), grp=group)[0][0]

    def claim(self):
        for job, token, payload in self._run(CLAIM, token=uuid.uuid4().hex):
            return job, token, json.loads(payload)
        return None

    def ack(self, token):
        return bool(self._run(ACK, token=token))

    def fail(self, token):
        return bool(self._run(FAIL, token=token))

    def dead(self):
        return [(job, json.loads(payload)) for job, payload in self._run(DEAD)]

    def _run(self, statement, **values):
        with closing(sqlite3.connect(self._path)) as db, db:
            return db.execute(
                statement, self._settings | values | {"now": self._clock()}
            ).fetchall()
