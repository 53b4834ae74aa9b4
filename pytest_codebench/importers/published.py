"""Benchmarks that are known by name: downloaded from their publishers once, and imported."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from pytest_codebench.errors import CodebenchError
from pytest_codebench.suite.cache import cache_folder, made_once

_GITHUB = "https://raw.githubusercontent.com"
_SILENCE_SECONDS = 20


class Release(NamedTuple):
    url: str
    sha256: str


PUBLISHED = {
    "humaneval": Release(
        f"{_GITHUB}/openai/human-eval/6d43fb980f9f/data/HumanEval.jsonl.gz",
        "b796127e635a67f93fb35c04f4cb03cf06f38c8072ee7cee8833d7bee06979ef",
    ),
    "humaneval-plus": Release(
        f"{_GITHUB}/evalplus/humanevalplus_release/200defce9e3429d28ca215b6dd061c0f7f31c18b"
        "/HumanEvalPlus.jsonl.gz",
        "272720b90ac375502c8ed23cd791c2a93dfb22a911641a494da74a426c09f101",
    ),
    "mbpp": Release(
        f"{_GITHUB}/google-research/google-research/f82046ba5aabbbb427dbfd38a254d26bff08b533"
        "/mbpp/mbpp.jsonl",
        "ccf64ceae9c5403bf50a044cb6d505bfd2a2963ee58338ba268fd65beab92a9f",
    ),
    "mbpp-plus": Release(
        f"{_GITHUB}/evalplus/mbppplus_release/64fc4195b858a17cdfdb3324f0baf37939144e14"
        "/MbppPlus.jsonl.gz",
        "af43697e8791c4c149bdfd6b489d8b5412507551ac20e28a439f650b8225db63",
    ),
    "bigcodebench": Release(
        f"{_GITHUB}/bigcode-project/bigcodebench-annotation/a3b89850db67"
        "/hf_data/BigCodeBench.jsonl.gz",
        "58142744edaf6036387f8761701f1b353432b0ed33f2edec1de8a59e7431ef7a",
    ),
}


def published_suite(name: str) -> Path:
    from pytest_codebench import importers

    # A mended importer must not leave its old tasks in use.
    version = hashlib.sha256(PUBLISHED[name].sha256.encode())
    for module in sorted(Path(importers.__file__).parent.rglob("*.py")):
        version.update(module.read_bytes())
    folder = cache_folder() / "suites" / version.hexdigest()[:16] / name
    return made_once(folder, lambda dest: importers.import_suite(name, download(name), dest))


def download(name: str) -> Path:
    import pooch

    url, sha256 = PUBLISHED[name]
    file = url.rpartition("/")[2]
    mend = f"get {url} another way, then run `codebench import {name} {file} DEST`"
    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(timeout=_SILENCE_SECONDS)
    folder = cache_folder() / "downloads" / sha256[:16]
    try:
        return Path(pooch.retrieve(url, f"sha256:{sha256}", file, folder, downloader=downloader))
    except OSError as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"HTTP {status}" if status else error.strerror or type(error).__name__
        raise CodebenchError(f"cannot download {name} ({cause}): {mend}") from None
    except ValueError:
        raise CodebenchError(f"the download of {name} has the wrong checksum: {mend}") from None
