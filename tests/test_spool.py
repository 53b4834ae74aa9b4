"""Records that are kept in a temporary file."""

import errno
import os

import pytest

from pytest_codebench.spool import Spool, SpooledList

# Together they fill the buffer several times.
RECORDS = [b"", *(bytes([number]) * 300_000 for number in range(12)), b"last"]


def test_records_come_back_from_the_file_and_from_the_buffer():
    spool = Spool()
    records = SpooledList(spool, bytes, [spool.add(record) for record in RECORDS])
    assert records == RECORDS
    assert (records[-1], records[:2], len(records)) == (b"last", RECORDS[:2], len(RECORDS))
    assert records != RECORDS[:-1]
    assert records != RECORDS[::-1]


@pytest.mark.parametrize("room", [0, 1_500_000])
def test_a_full_disk_loses_no_record(monkeypatch, room):
    pwrite = os.pwrite

    def write_what_fits(descriptor, content, offset):
        if offset >= room:
            raise OSError(errno.ENOSPC, "No space left on device")
        return pwrite(descriptor, content[: room - offset], offset)

    spool = Spool()
    with monkeypatch.context() as patched:
        patched.setattr(os, "pwrite", write_what_fits)
        places = [spool.add(record) for record in RECORDS]
    assert [spool.get(place) for place in places] == RECORDS

    places += [spool.add(record) for record in RECORDS]
    assert [spool.get(place) for place in places] == 2 * RECORDS
