"""Finding logs: rotated, packed, given twice, or inside archives."""

import bz2
import gzip
import io
import json
import lzma
import pickle
import tarfile
import time
import tracemalloc
import warnings
import zipfile

import pytest
from xopen import xopen

from inspector import limits
from inspector.decoding import decode_lines
from inspector.logs.containers.sources import Source, discover
from inspector.logs.entry import Entry, Unread
from inspector.logs.facts import LogFacts
from inspector.logs.reading import read_log
from tests.logs.conversation import FIRST, LINES, TEXT, read, texts

DATA = TEXT.encode()


def zstd(data):
    with xopen(out := io.BytesIO(), "wb", format="zst", threads=0) as packed:
        packed.write(data)
    return out.getvalue()


PACKERS = [gzip.compress, bz2.compress, lzma.compress, zstd]


def tarred(*members):
    """A member whose content is text is a link."""
    with tarfile.open(fileobj=(out := io.BytesIO()), mode="w") as archive:
        for name, content in members:
            info = tarfile.TarInfo(name)
            if isinstance(content, str):
                info.type, info.linkname = tarfile.SYMTYPE, content
                archive.addfile(info)
            else:
                info.size = len(content)
                archive.addfile(info, io.BytesIO(content))
    return out.getvalue()


def zipped(*members):
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for name, content in members:
            info = zipfile.ZipInfo(name)
            info.external_attr = (0o120777 if isinstance(content, str) else 0o100644) << 16
            archive.writestr(info, content)
    return out.getvalue()


def opened(folder, data):
    """The messages of each source, and everything that was not read."""
    (path := folder / "archive").write_bytes(data)
    messages, unread = {}, []
    for found in discover([path]):
        readings = list(read_log(pickle.loads(pickle.dumps(found)))) if isinstance(found, Source) else [found]
        unread += [r for r in readings if isinstance(r, Unread)]
        if entries := [r.text for r in readings if isinstance(r, Entry)]:
            messages[found.name.removeprefix(f"{path}/")] = entries
    return messages, unread


@pytest.mark.parametrize(
    "names",
    [
        ["x.log.10.gz", "x.log.2.xz", "x.log.1", "x.log"],
        ["x.log-20261031.gz", "x.log-20261101", "x.log"],
        ["x.log.2026-11-01_09", "x.log.2026-11-01_10", "x.log"],
        ["x-2026-11-01.1.log", "x-2026-11-01.2.log", "x.2026-11-02.log", "x.log"],
    ],
)
def test_rotated_files_are_one_family_oldest_first_and_share_a_record(tmp_path, names):
    for name in names:
        (tmp_path / name).write_bytes(DATA)
    (tmp_path / "x.record.json").write_text('{"amt": "1.00"}')
    for paths in [tmp_path], sorted(tmp_path / name for name in names):
        found = list(discover(paths))
        assert [source.file_name for source in found] == names
        assert len({source.family for source in found}) == 1
    for source in found:
        assert [r.records for r in read_log(source) if isinstance(r, LogFacts)] == [({"amt": "1.00"},)]


def test_other_names_are_other_families(tmp_path):
    names = ["x.log", "x.jsonl", "x-1.log", "x-2.log", "x.1.log", "inv-20841999.log", "a/x.log"]
    assert len({Source(name, tmp_path / name).family for name in names}) == len(names)


def test_a_file_is_found_once_however_it_is_named(tmp_path):
    (path := tmp_path / "x.log").write_bytes(DATA)
    (link := tmp_path / "y.log").symlink_to(path)
    assert [s.name for s in discover([path, link, tmp_path / ".." / tmp_path.name, path])] == [str(path)]


@pytest.mark.parametrize("pack", PACKERS)
def test_packing_is_told_from_the_content(tmp_path, pack):
    assert texts(pack(DATA) + pack(DATA), "x.log") == LINES * 2
    assert opened(tmp_path, pack(tarred(("a.log", DATA), ("b.log.1", pack(DATA))))) == (
        {"a.log": LINES, "b.log.1": LINES},
        [],
    )


@pytest.mark.parametrize("pack", PACKERS)
def test_damaged_packing_is_reported(pack):
    packed = pack(DATA)
    for data in packed[:-9], packed[:40] + bytes(20) + packed[60:]:
        assert read(data)[1][-1].whole


@pytest.mark.parametrize("archive", [tarred, zipped])
def test_every_member_is_read_or_listed(tmp_path, archive):
    members = [
        ("../logs/a.log", DATA),
        ("./.old/b.log", DATA),
        ("c.log", FIRST.encode()),
        ("c.log", DATA),
        ("c.record.json", b"{}"),
        ("inner", gzip.compress(tarred(("deep.zip", zipped(("d.log", DATA)))))),
        ("latest.log", "c.log"),
        ("lost.log", "/var/log/elsewhere.log"),
        ("README.md", b"Logs"),
        ("orphan.actlog.json", b"[]"),
    ]
    messages, unread = opened(tmp_path, archive(*members))
    assert messages == {
        **dict.fromkeys(["../logs/a.log", ".old/b.log", "c.log", "inner/deep.zip/d.log"], LINES),
        "c.log (earlier copy 1)": [FIRST],
    }
    listed = {u.source.rpartition("/")[2]: u.whole for u in unread}
    assert listed == {"latest.log": False, "lost.log": True, "README.md": False, "orphan.actlog.json": False}


def test_a_locked_member_is_listed(tmp_path):
    data = bytearray(zipped(("a.txt", DATA), ("b.log", DATA)))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    messages, (locked,) = opened(tmp_path, data)
    assert (list(messages), locked.whole, "password" in locked.reason) == (["b.log"], True, True)


@pytest.mark.parametrize("kept", [2048, 2100, 2700])
def test_a_tar_that_is_cut_off_says_so(tmp_path, kept):
    messages, unread = opened(tmp_path, tarred(("a.log", DATA.ljust(1536)), ("b.log", DATA))[:kept])
    assert messages["a.log"] == LINES
    assert any(u.whole for u in unread)


def test_archives_nest_only_so_deep(tmp_path):
    data = DATA
    for _ in range(limits.ARCHIVE_DEPTH + 1):
        data = zipped(("x", data))
    messages, (refused,) = opened(tmp_path, data)
    assert (messages, refused.whole, "limit" in refused.reason) == ({}, True, True)


def test_a_packed_tar_is_unpacked_once_for_all_its_members(tmp_path, monkeypatch):
    listings, start = [], tarfile.TarFile.__init__
    data = gzip.compress(tarred(*((f"{n}.log", DATA) for n in range(50))))
    monkeypatch.setattr(tarfile.TarFile, "__init__", lambda *a, **k: listings.append(1) or start(*a, **k))
    assert (len(opened(tmp_path, data)[0]), len(listings)) == (50, 1)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (lambda: zstd(b"x\n" * (32 << 20)), "500 times"),
        (lambda: DATA + b"x" * (limits.ROW_LENGTH + 1), "64 MiB"),
    ],
)
def test_a_limit_refuses_quickly(data, words):
    data, started = data(), time.process_time()
    assert words in read(data)[1][-1].reason
    assert time.process_time() - started < 5


def test_a_growing_log_leaves_its_unfinished_end_alone():
    for content, name in (
        (f"{FIRST}\n{LINES[1][:-3]}", "x.log"),
        (f'{json.dumps({"text": FIRST})}\n{{"text": "RW1', "x.json"),
        (f'time,message\n1,"{FIRST}"\n2,"{LINES[1]}\n', "x.csv"),
    ):
        entries, unread = read(content, name, growing=True)
        assert ([entry.text for entry in entries], unread) == ([FIRST], [])
    assert read(FIRST[:50], growing=True) == ([], [])
    assert texts(json.dumps(LINES), "x.json", growing=True) == LINES


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_a_long_log_is_decoded_to_its_end(encoding):
    lines = [*LINES[1:] * 1000, *LINES * 500]
    assert texts("\r\n".join(lines).encode(encoding)) == lines


def test_memory_does_not_grow_with_a_log(tmp_path):
    (path := tmp_path / "x.log").write_text(f"{FIRST} {'x' * 2000}\n" * 10_000, encoding="utf-8")
    read(DATA)
    tracemalloc.start()
    count = sum(1 for _ in read_log(Source("x.log", path)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (count, peak < 8 * limits.MIB) == (10_000, True)


def test_a_line_written_again_in_another_trace_is_another_message():
    def span(trace, at, key):
        return json.dumps({"trace_id": trace, "start_time": at, "end_time": at + 1, key: FIRST}) + "\n"

    entries, _ = read(span("a", 1, "output") + span("b", 3, "input") + span("c", 5, "output") * 2)
    assert [entry.logged.trace for entry in entries] == ["a", "c"]


@pytest.mark.parametrize("word", ["£", "€5", "Müller", "“so”", "Société Générale", "\x1b[32m"])
def test_a_short_text_is_decoded_as_it_was_saved(word):
    for length in range(60, 140, 7):
        text = FIRST[:length] + word
        for encoding in "utf-8", "utf-8-sig", "cp1252", "utf-16":
            assert decode_lines(text.encode(encoding)) == [text], (length, encoding)


def test_a_log_that_starts_with_a_hole_is_read():
    for hole in 300, 3000, 700_000:
        assert texts(bytes(hole) + DATA) == LINES, hole
