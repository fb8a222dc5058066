"""Pack source files as a gzipped tar stream. The same files always give the same bytes."""

import gzip
import os
import tarfile
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any, Protocol

from estimators._spec.source import Source, SourceFile
from estimators.exceptions import OptionError

# A fixed time keeps archives reproducible. It is after 1980, or building a wheel would fail.
_MTIME = 946684800
_CHUNK = 1 << 20
_BLOCK = tarfile.BLOCKSIZE


class Sink(Protocol):
    def write(self, data: bytes, /) -> int: ...

    def flush(self) -> None: ...


def write_archive(
    source: Source, sink: Sink, progress: Callable[[int], None] = lambda size: None
) -> None:
    """Write the archive to `sink`. `progress` gets each count of bytes that was packed."""
    with closing(_compressor(sink)) as compressed:
        pending = bytearray()
        for piece in _tar(source):
            pending += piece
            if len(pending) >= _CHUNK:
                compressed.write(bytes(pending))
                progress(len(pending))
                pending.clear()
        compressed.write(bytes(pending))
        progress(len(pending))


def needs_unix_line_ends(source: Source) -> bool:
    """Whether the entry point is a shell script with CRLF line ends, which no shell can run."""
    script = source.find(source.script)
    if script is None or script.name.endswith(".py"):
        return False
    try:
        with open(script.path, "rb") as file:
            start = file.read(_CHUNK)
    except OSError:  # packing it says so
        return False
    is_shell = script.name.endswith((".sh", ".bash")) or start.startswith(b"#!")
    return is_shell and b"\r\n" in start and b"\0" not in start


def _compressor(sink: Any) -> Any:
    try:
        from isal import igzip
    except ImportError:
        return gzip.GzipFile("", "wb", 6, sink, mtime=0)
    return igzip.IGzipFile("", "wb", 2, sink, mtime=0)  # type: ignore[no-untyped-call]


def _tar(source: Source) -> Iterator[bytes]:
    mended = source.script if needs_unix_line_ends(source) else None
    for entry in source.entries:
        if entry.is_folder:
            yield _header(entry, 0)
            continue
        try:
            with open(entry.path, "rb", buffering=0) as file:
                if entry.name == mended:
                    text = file.read().replace(b"\r\n", b"\n")
                    size, chunks = len(text), iter([text])
                else:
                    size = os.fstat(file.fileno()).st_size
                    chunks = _read(file, size)
                yield _header(entry, size)
                yield from chunks
                yield bytes(-size % _BLOCK)
        except (OSError, EOFError) as error:
            raise OptionError(
                "source_dir",
                f"{entry.path} changed while it was being packed ({error}).",
                "Launch again, or leave the file out with .estimatorsignore.",
            ) from None
    yield bytes(2 * _BLOCK)


def _read(file: Any, size: int) -> Iterator[bytes]:
    while size:
        chunk = file.read(min(size, _CHUNK))
        if not chunk:
            raise EOFError("it got shorter")
        size -= len(chunk)
        yield chunk


def _header(entry: SourceFile, size: int) -> bytes:
    info = tarfile.TarInfo(entry.name)
    info.type = tarfile.DIRTYPE if entry.is_folder else tarfile.REGTYPE
    info.mode = 0o755 if entry.is_folder or entry.executable else 0o644
    info.size = size
    info.mtime = _MTIME
    return info.tobuf(tarfile.PAX_FORMAT, "utf-8", "surrogateescape")
