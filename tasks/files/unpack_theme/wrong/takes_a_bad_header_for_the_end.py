import contextlib
import errno
import gzip
import io
import os
import shutil
import tarfile
import zlib


class ThemeError(ValueError):
    pass


_BAD_DATA = (
    tarfile.TarError,
    gzip.BadGzipFile,
    zlib.error,
    EOFError,
    ValueError,
    OverflowError,
    IndexError,
    RecursionError,
)


def _extract(data, dest, strip, made):
    """`made` maps each path created to whether it is a folder, in order of creation."""
    mode = "r:gz" if data[:2] == b"\x1f\x8b" else "r:"
    with tarfile.open(fileobj=io.BytesIO(data), mode=mode) as archive:
        offset = -1
        for member in archive:
            if member.size < 0 or member.offset <= offset:
                raise ThemeError("corrupt archive")
            offset = member.offset
            if not (member.isreg() or member.isdir()):
                continue
            parts = [part for part in member.name.split("/") if part not in ("", ".")][strip:]
            if not parts:
                continue
            if ".." in parts or any("\0" in part for part in parts):
                raise ThemeError(f"unsafe name: {member.name!r}")
            path = ""
            for count, part in enumerate(parts, 1):
                path = f"{path}/{part}" if path else part
                folder = count < len(parts) or member.isdir()
                if path not in made:
                    made[path] = folder
                    if folder:
                        os.mkdir(os.path.join(dest, path), 0o755)
                elif made[path] != folder:
                    raise ThemeError(f"both a file and a folder: {path!r}")
            if member.isreg():
                target = os.path.join(dest, path)
                with archive.extractfile(member) as source, open(target, "wb") as out:
                    shutil.copyfileobj(source, out)
                os.chmod(target, 0o755 if member.mode & 0o100 else 0o644)
                os.utime(target, (member.mtime, member.mtime))


def unpack_theme(data, dest, strip=0):
    os.mkdir(dest, 0o755)
    made = {}
    try:
        _extract(data, dest, strip, made)
    except BaseException as error:
        for path, folder in reversed(made.items()):
            with contextlib.suppress(OSError, ValueError):
                (os.rmdir if folder else os.unlink)(os.path.join(dest, path))
        shutil.rmtree(dest, ignore_errors=True)
        if isinstance(error, ThemeError):
            raise
        if isinstance(error, _BAD_DATA) or (
            isinstance(error, OSError) and error.errno in (errno.ENAMETOOLONG, errno.EOVERFLOW)
        ):
            raise ThemeError(f"bad archive: {error}") from error
        raise
    return sorted(path for path, folder in made.items() if not folder)
