"""Benchmarks that are known by name: downloaded from their publishers once, and imported."""

import hashlib
import logging
import re
from pathlib import Path
from typing import NamedTuple

from pytest_codebench import importers
from pytest_codebench.errors import CodebenchError
from pytest_codebench.suite.cache import cache_folder, made_once

logger = logging.getLogger(__name__)

_GITHUB = "https://raw.githubusercontent.com"
_SWE_BENCH = "https://huggingface.co/datasets/princeton-nlp/SWE-bench"
_TEST_SPLIT = "data/test-00000-of-00001.parquet"
_SILENCE_SECONDS = 20
# How much of a SHA-256 names a folder of the cache.
_FOLDER_DIGITS = 16


class Release(NamedTuple):
    """A benchmark's data file, pinned by its content."""

    url: str
    sha256: str
    # If it is not the suite's name.
    format: str | None = None


# By the name of the suite.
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
    "swe-bench-verified": Release(
        f"{_SWE_BENCH}_Verified/resolve/c104f840cc67f8b6eec6f759ebc8b2693d585d4a/{_TEST_SPLIT}",
        "a45b1fe4e2f0c8390b2b2938ac83e92ed5979000856808f3679c07812e9e6dcd",
        "swe-bench",
    ),
    "swe-bench-lite": Release(
        f"{_SWE_BENCH}_Lite/resolve/6ec7bb89b9342f664a54a6e0a6ea6501d3437cc2/{_TEST_SPLIT}",
        "7a21f37b8bc179c7db5beeb14e88ac538ba283455c776e6b2535bbfb6e3551b4",
        "swe-bench",
    ),
}


def named_set(format: str, text: str) -> str | None:
    """The published set that `text` names, as `lite` and `SWE-bench/SWE-bench_Lite` do."""
    word = re.sub(r"^(princeton-nlp|swe-bench)/", "", text.lower()).replace("_", "-")
    names = [name for name in (word, f"{format}-{word}") if name in PUBLISHED]
    return next((name for name in names if PUBLISHED[name].format == format), None)


def published_suite(name: str) -> Path:
    """The cached folder of a benchmark's tasks. The first call downloads and imports it."""
    # The importers' code is part of the key, so that a mended one leaves no old tasks in use.
    version = hashlib.sha256(PUBLISHED[name].sha256.encode())
    for module in sorted(Path(importers.__file__).parent.rglob("*.py")):
        version.update(module.read_bytes())
    folder = cache_folder() / "suites" / version.hexdigest()[:_FOLDER_DIGITS] / name

    def fill(dest: Path) -> None:
        logger.info("importing %s into %s", name, folder)
        importers.import_suite(PUBLISHED[name].format or name, download(name), dest)

    return made_once(folder, fill)


def download(name: str) -> Path:
    """A benchmark's data file, from the cache if it is there with the right checksum."""
    import pooch

    release = PUBLISHED[name]
    file_name = release.url.rpartition("/")[2]
    command = f"codebench import {release.format or name} {file_name} DEST"
    mend = f"get {release.url} another way, then run `{command}`"
    pooch.get_logger().setLevel("WARNING")
    try:
        path = pooch.retrieve(
            release.url,
            known_hash=f"sha256:{release.sha256}",
            fname=file_name,
            path=cache_folder() / "downloads" / release.sha256[:_FOLDER_DIGITS],
            downloader=pooch.HTTPDownloader(timeout=_SILENCE_SECONDS),
        )
    except OSError as error:
        raise CodebenchError(f"cannot download {name} ({_cause(error)}): {mend}") from None
    except ValueError:
        raise CodebenchError(f"the download of {name} has the wrong checksum: {mend}") from None
    return Path(path)


def _cause(error: OSError) -> str:
    """A few words on a failed download. The errors of `requests` are `OSError`s too."""
    response = getattr(error, "response", None)
    status = getattr(response, "status_code", None)
    if status:
        return f"HTTP {status}"
    return error.strerror or type(error).__name__
