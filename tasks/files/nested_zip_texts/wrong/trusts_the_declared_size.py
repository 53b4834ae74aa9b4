import io
import re
import zipfile
import zlib


class UploadError(ValueError):
    pass


def read_texts(data: bytes, budget: int = 1_000_000, max_depth: int = 3) -> dict[str, str]:
    texts: dict[str, str] = {}

    def search(content: bytes, prefix: str, depth: int) -> None:
        nonlocal budget
        if depth > max_depth:
            raise UploadError
        archive = zipfile.ZipFile(io.BytesIO(content))
        for info in archive.infolist():
            suffix, key = info.filename[-4:].lower(), prefix + info.filename
            if suffix not in (".txt", ".zip") or "__MACOSX" in info.filename.split("/"):
                continue
            if info.file_size > budget:
                raise UploadError
            body = archive.read(info)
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
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise UploadError from error
    return texts
