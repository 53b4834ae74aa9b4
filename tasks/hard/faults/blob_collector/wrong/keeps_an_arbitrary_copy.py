"""The newest copy of a chunk is safe for as long as a backup or a claim names the chunk.

A save first claims its chunks. It may then rely on a chunk of any backup that it sees. Any other
copy may be one that a stalled collector is about to delete, so it uploads a newer one under a new
key.

Keys: `backup/NAME`, `claim/TOKEN/DIGEST/DIGEST/...` and `copy/DIGEST/GENERATION/TOKEN`.
"""

from collections.abc import Generator


def _under(keys: tuple[str, ...], prefix: str) -> list[str]:
    return [key for key in keys if key.startswith(prefix)]


def _generation(key: str) -> int:
    return int(key.split("/")[2])


def _copies(keys: tuple[str, ...], digest: str) -> list[str]:
    """The keys of a chunk's copies, from the oldest to the newest."""
    return sorted(_under(keys, f"copy/{digest}/"), key=_generation)


def _survey() -> Generator:
    """Return all the keys, and the record of each backup, which is None if it has just gone."""
    keys = yield ("list", "")
    records = []
    for key in _under(keys, "backup/"):
        records.append((yield ("get", key)))
    return keys, records


def _chunks(records: list) -> set[str]:
    return {digest for record in records if record for digest in record[1]}


def save(token: str, name: str, chunks: tuple[str, ...]) -> Generator:
    claim = "/".join(("claim", token, *chunks))
    yield ("put", claim, token)
    keys, records = yield from _survey()
    for digest in sorted(set(chunks) - _chunks(records)):
        copies = _copies(keys, digest)
        generation = 0
        yield ("upload", f"copy/{digest}/{generation}/{token}", digest)
    yield ("put", f"backup/{name}", (token, chunks))
    yield ("delete", claim)


def remove(token: str, name: str) -> Generator:
    yield ("delete", f"backup/{name}")


def load(token: str, name: str) -> Generator:
    while record := (yield ("get", f"backup/{name}")):
        keys = yield ("list", "copy/")
        for digest in record[1]:
            copies = _copies(keys, digest)
            if not copies or not (yield ("download", copies[-1])):
                break
        else:
            return record[1]
    return None


def collect(token: str, dead: tuple[str, ...]) -> Generator:
    # No record is ever written twice. Those that are read both before and after a listing were
    # therefore the backups at the moment of that listing.
    previous = None
    while (survey := (yield from _survey())) != previous or None in survey[1]:
        previous = survey
    keys, records = survey
    wanted = _chunks(records)
    for key in _under(keys, "claim/"):
        _, owner, *digests = key.split("/")
        if owner in dead:
            yield ("delete", key)
        else:
            wanted.update(digests)
    for key in _under(keys, "copy/"):
        digest = key.split("/")[1]
        if digest not in wanted or key != _copies(keys, digest)[-1]:
            yield ("delete", key)
