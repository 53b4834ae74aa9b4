"""Read and check samples that already exist: a file of rows, or a folder. Runs in the controller.

A file that is misread gives wrong labels, so most of this package looks for signs that a file does
not mean what it seems to. `file.py` takes each row through:

    fields.py     its id, its model and its answers; `responses.py` if one is an API response
    ids.py        the task that the id stands for
    pairs.py      which answer is the model's, if the row has several
    numbering.py  whether bare numbers are this suite's
    kept.py       the samples that the run will grade

`folder.py` reads a folder of programs or patches, and `model.py` offers samples to a run.
"""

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
