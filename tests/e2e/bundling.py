"""Takes bundles apart and puts them together, to make the ones that no cusweep would write.

Those have format 1, so that both formats are read.
"""
import ctypes
import io
import json
import zipfile

from sweeping import ROOT

# Written by `export --artifacts`. Every later version must read it, so it is never made again.
FORMAT_1 = ROOT / "tests" / "fixtures" / "format-1.bundle"
ZSTD = ctypes.CDLL("libzstd.so.1")
for function in (ZSTD.ZSTD_compress, ZSTD.ZSTD_decompress):
    function.restype = ctypes.c_ssize_t


def zstd(function, data, room, *level):
    out = ctypes.create_string_buffer(room)
    size = function(out, ctypes.c_size_t(room), data, ctypes.c_size_t(len(data)), *level)
    assert size >= 0
    return out.raw[:size]


def plain(archive):
    if archive.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(archive)) as entries:
            return b"".join(map(entries.read, entries.infolist()))
    return zstd(ZSTD.ZSTD_decompress, archive.split(b"\n", 1)[1], 16 << 20)


def records(archive):
    """Each record after the totals. One with a size has its content under "data" instead."""
    found, rest = [], plain(archive).split(b"\n", 1)[1]
    while rest:
        line, rest = rest.split(b"\n", 1)
        found.append(json.loads(line))
        if "size" in found[-1]:
            size = found[-1].pop("size")
            found[-1]["data"], rest = rest[:size], rest[size:]
    return found


def archive(found, kind="bundle", **totals):
    body, text, content = b"", 0, 0
    for record in map(dict, found):
        data = record.pop("data", None)
        line = json.dumps(record if data is None else {"size": len(data), **record}).encode() + b"\n"
        body, text, content = body + line + (data or b""), text + len(line), content + len(data or b"")
    body = json.dumps({"records": len(found), "text": text, "content": content, **totals}).encode() + b"\n" + body
    return f"cusweep {kind} 1\n".encode() + zstd(ZSTD.ZSTD_compress, body, len(body) + 1000, 1)


def altered(path, out, change, **totals):
    found = records(path.read_bytes())
    change(found)
    out.write_bytes(archive(found, **totals))
    return out


def export(project, path, *words):
    done = project.call("export", "--out", str(path), *words)
    assert done.returncode == 0, done.stderr
    return path
