"""Write gzip with several threads, in bounded memory.

Blocks of a fixed size are compressed apart and joined into one gzip member, so the bytes do not
depend on the number of threads, and readers that take only one member can read them.
"""

import os
import struct
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain
from typing import Any

BLOCK = 1 << 20

_HEADER = b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff"  # deflate, with no name and no time
_LAST_BLOCK = b"\x03\x00"
_MOST_THREADS = 8


def compress(pieces: Iterable[bytes], write: Callable[[bytes], object]) -> None:
    blocks = _blocks(pieces)
    first = next(blocks, b"")
    engine, level = _engine(is_large=len(first) == BLOCK)

    def deflate(block: bytes) -> bytes:
        compressor = engine.compressobj(level, zlib.DEFLATED, -zlib.MAX_WBITS)
        return bytes(compressor.compress(block) + compressor.flush(zlib.Z_SYNC_FLUSH))

    threads = min(os.cpu_count() or 1, _MOST_THREADS)
    checksum = size = 0
    pending: deque[Future[bytes]] = deque()
    write(_HEADER)
    with ThreadPoolExecutor(threads) as pool:
        for block in chain([first], blocks):
            pending.append(pool.submit(deflate, block))
            checksum, size = engine.crc32(block, checksum), size + len(block)
            if len(pending) > 2 * threads:
                write(pending.popleft().result())
        for result in pending:
            write(result.result())
    write(_LAST_BLOCK + struct.pack("<II", checksum, size & 0xFFFFFFFF))


def _engine(*, is_large: bool) -> tuple[Any, int]:
    """Return a zlib module and its level. Each is within a fifth of gzip -9 on source code."""
    if not is_large:
        return zlib, 6
    try:
        from isal import isal_zlib
    except ImportError:
        return zlib, 4
    return isal_zlib, 3


def _blocks(pieces: Iterable[bytes]) -> Iterator[bytes]:
    held = bytearray()
    for piece in pieces:
        held += piece
        while len(held) >= BLOCK:
            yield bytes(memoryview(held)[:BLOCK])
            del held[:BLOCK]
    if held:
        yield bytes(held)
