import io
import re
import struct
import sys
import zipfile


class UploadError(ValueError):
    pass


def _open(content: bytes) -> zipfile.ZipFile:
    # zipfile refuses a whole archive if one directory entry needs a version that it does not know.
    patched = bytearray(content)
    end = content.rfind(b"PK\5\6")
    at = end - int.from_bytes(content[end + 12 : end + 16], "little")
    while 0 <= at < end - 46 and content.startswith(b"PK\1\2", at):
        patched[at + 6] = 0
        at += 46 + sum(struct.unpack_from("<3H", content, at + 28))
    return zipfile.ZipFile(io.BytesIO(patched))


def read_texts(data: bytes, budget: int = 1_000_000, max_depth: int = 3) -> dict[str, str]:
    texts: dict[str, str] = {}

    def search(content: bytes, prefix: str, depth: int) -> None:
        nonlocal budget
        if depth > max_depth:
            raise UploadError
        archive = _open(content)
        for info in archive.infolist():
            suffix, key = info.filename[-4:].lower(), prefix + info.filename
            if suffix not in (".txt", ".zip") or "__MACOSX" in info.filename.split("/"):
                continue
            with archive.open(info) as member:
                body = member.read(min(budget + 1, sys.maxsize))
            budget -= len(body)
            if budget < 0 or key in texts:
                raise UploadError
            if suffix == ".zip":
                search(body, key + "!", depth + 1)
            else:
                text = body.decode(errors="replace").removeprefix("\ufeff")
                texts[key] = re.sub("\r\n?", "\n", text)

    try:
        search(data, "", 1)
    except (zipfile.BadZipFile, EOFError) as error:
        raise UploadError from error
    return texts
