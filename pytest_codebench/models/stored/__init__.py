"""Read and check samples that already exist: a file of rows, or a folder."""

from pytest_codebench.models.stored.file import SUFFIXES, read_file
from pytest_codebench.models.stored.folder import read_folder
from pytest_codebench.models.stored.ids import Index
from pytest_codebench.models.stored.sample import MAX_SAMPLE_MB, Room, Sample, Samples

__all__ = [
    "MAX_SAMPLE_MB",
    "SUFFIXES",
    "Index",
    "Room",
    "Sample",
    "Samples",
    "read_file",
    "read_folder",
]
