"""The CSV kernels against the standard library's writer and reader."""

import csv
import io
import os
import random
import subprocess
import sys

import pytest

from stream_sentiment.console.csv_cells import csv_row
from stream_sentiment.console.spreadsheet import inert
from stream_sentiment.errors import InputError
from stream_sentiment.files.delimited import LONGEST_ROW, delimited_rows


def split(data, delimiter=",", chunk=1 << 20, width=0):
    chunks = [data[at : at + chunk] for at in range(0, len(data), chunk)]
    batches = list(delimited_rows(chunks, delimiter, "file", width))
    rows = [row for batch in batches for row in batch.to_lists()]
    return rows, [line for batch in batches for line in batch.lines.tolist()]


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_agrees_with_the_csv_module_however_the_chunks_fall(delimiter, quoting):
    chance = random.Random(1)

    def cell():
        return "".join(chance.choices('ab é😀",;\t\n', k=chance.randrange(6))).strip(" ")

    for _ in range(40):
        table = [[cell() for _ in range(chance.randrange(4))] + ["z"] for _ in range(8)]
        out = io.StringIO()
        csv.writer(out, delimiter=delimiter, quoting=quoting, lineterminator="\n").writerows(table)
        reader = csv.reader(io.StringIO(out.getvalue()), delimiter=delimiter)
        starts = [1, *(reader.line_num + 1 for _ in reader)][:-1]
        assert split(out.getvalue().encode(), delimiter, chance.randrange(1, 60)) == (table, starts)


def test_fuzz_cells_are_written_as_the_csv_module_does():
    chance = random.Random(3)
    for _ in range(300):
        cells = ["".join(chance.choices('a1=""\'é,\r\n', k=chance.randrange(4))) for _ in range(3)]
        csv.writer(out := io.StringIO()).writerow(map(inert, cells))
        assert csv_row(cells, b",").decode() + "\r\n" == out.getvalue()


def test_fuzz_any_bytes_split_alike_in_any_chunks():
    chance = random.Random(2)
    for _ in range(1000):
        data = bytes(chance.choices(b'a ""\t,\n', k=chance.randrange(14)))
        for delimiter in (",", "\t", " ", ""):
            assert split(data, delimiter, 1, 2) == split(data, delimiter, width=2), data


def test_a_stray_quote_does_not_swallow_the_rows_after_it():
    data = b'"so tired\tneg\n"Great" she said\tpos\n5" of rain\tneu\n"to the end\tneg'
    rows, _ = split(data, "\t")
    assert [row[0] for row in rows] == [
        '"so tired',
        '"Great" she said',
        '5" of rain',
        '"to the end',
    ]


def test_padding_and_empty_rows_are_not_data():
    assert split(b'a , " b" ,,\n\n,,\n  \nc\n') == ([["a", " b"], ["c"]], [1, 5])


def test_an_endless_row_is_refused():
    chunks = [b'a\n"'] + [b"x" * (LONGEST_ROW // 2)] * 3
    with pytest.raises(InputError, match="line 2, starts a row of more than 16 MiB"):
        list(delimited_rows(chunks, ",", "file"))


def test_the_kernels_stay_within_their_arrays(tmp_path):
    environment = {**os.environ, "NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "pytest", "-q", "-k", "test_fuzz", __file__]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
