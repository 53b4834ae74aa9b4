import re
import unicodedata
from urllib.parse import quote

INLINE = {"image/png", "image/jpeg", "text/plain"}
MEDIA_TYPE = re.compile("[a-z0-9.+-]+/[a-z0-9.+-]+")
NOT_IN_FALLBACK = re.compile('[^ -~]|["%]')


def _name(filename: str) -> str:
    name = unicodedata.normalize("NFC", re.split(r"[/\\]", filename)[-1]).strip().strip(" .") or "download"
    stem, extension = re.fullmatch(r"(?s)(.*?)(\.[^.]{1,9}|)", name).groups()
    room = 100 - len(extension.encode())
    return stem.encode()[:room].decode(errors="ignore") + extension


def download_headers(
    filename: str, content_type: str, inline: bool = False
) -> list[tuple[str, str]]:
    media = content_type.partition(";")[0].strip().lower()
    media = media if MEDIA_TYPE.fullmatch(media) else "application/octet-stream"
    name = _name(filename)
    bare = "".join(c for c in unicodedata.normalize("NFD", name) if unicodedata.category(c) != "Mn")
    fallback = NOT_IN_FALLBACK.sub("_", bare)
    disposition = "inline" if inline and media in INLINE else "attachment"
    disposition += f'; filename="{fallback}"'
    if fallback != name:
        disposition += f"; filename*=UTF-8''{quote(name)}"
    return [
        ("Content-Type", "text/plain; charset=utf-8" if media == "text/plain" else media),
        ("Content-Disposition", disposition),
        ("X-Content-Type-Options", "nosniff"),
    ]
