import io
import os
import shutil
import stat
import tarfile
import zlib
from pathlib import Path

# The last three come from names and times that cannot be given to a file.
BAD_ARCHIVE = (
    tarfile.TarError,
    EOFError,
    zlib.error,
    OSError,
    ValueError,
    OverflowError,
    RecursionError,
)


class ThemeError(ValueError):
    pass


def unpack_theme(data: bytes, dest: Path, strip: int = 0) -> list[str]:
    dest.mkdir()
    try:
        with tarfile.open(fileobj=io.BytesIO(data)) as archive:
            return _unpack(archive, dest, strip)
    except BAD_ARCHIVE as error:
        shutil.rmtree(dest)
        raise ThemeError from error


def _unpack(archive: tarfile.TarFile, dest: Path, strip: int) -> list[str]:
    files = set()
    for member in archive:
        parts = [part for part in member.name.split("/") if part not in ("", ".")][strip:]
        if not parts:
            continue
        target = dest.joinpath(*parts)
        if member.isdir():
            target.mkdir(parents=True, exist_ok=True)
        elif member.isreg():
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(archive.extractfile(member).read())
            target.chmod(0o755 if member.mode & stat.S_IXUSR else 0o644)
            os.utime(target, (member.mtime, member.mtime))
            files.add("/".join(parts))
    # tarfile takes a bad header for the end, and stops short of gzip's checksum.
    archive.fileobj.seek(archive.offset)
    if any(archive.fileobj.read(tarfile.BLOCKSIZE)):
        raise tarfile.ReadError
    archive.fileobj.seek(0, io.SEEK_END)
    return sorted(files)
