import copy
import io
import sys
import zipfile

# A long archive name is repeated in every key below it, so keys need a limit of their own.
_KEY_MEMORY = 24 * 2**20


class UploadError(ValueError):
    pass


def _content(archive, info):
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UploadError("unsupported compression")
    # Allow one byte more than declared, so that an understated size shows.
    probe = copy.copy(info)
    probe.file_size += 1
    content = bytearray()
    with archive.open(probe) as member:
        while chunk := member.read(65536):
            content += chunk
            if len(content) > info.file_size:
                break
    if len(content) != info.file_size:
        raise UploadError("a member has the wrong size")
    return content


def read_texts(data: bytes, budget: int = 1_000_000, max_depth: int = 3) -> dict[str, str]:
    texts = {}
    used = key_memory = 0

    def search(raw, outer):
        nonlocal used, key_memory
        if len(outer) >= max_depth:
            raise UploadError("archives are nested too deeply")
        with zipfile.ZipFile(io.BytesIO(raw)) as archive:
            for info in archive.infolist():
                name = info.filename
                suffix = name[-4:].lower()
                if suffix not in (".txt", ".zip") or "__MACOSX" in name.split("/"):
                    continue
                used += info.file_size
                if used > budget:
                    raise UploadError("the contents are too large")
                content = _content(archive, info)
                if suffix == ".zip":
                    search(content, (*outer, name))
                    continue
                key = "!".join((*outer, name))
                if key in texts:
                    raise UploadError("two texts have the same key")
                key_memory += sys.getsizeof(key)
                if key_memory > _KEY_MEMORY:
                    raise UploadError("the names are too large")
                text = content.decode("utf-8", "replace").removeprefix("\ufeff")
                texts[key] = text.replace("\r\n", "\n").replace("\r", "\n")

    try:
        search(data, ())
    except UploadError:
        raise
    except Exception as error:  # zipfile reports damage with many classes of exception
        raise UploadError("damaged archive") from error
    return texts
