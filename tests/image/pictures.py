"""Pictures for the tests, and references in NumPy."""

import struct
import zlib
from pathlib import Path

import numpy as np
from PIL import Image

BOX = """float4 sum = 0;
for (int dy = -radius; dy <= radius; ++dy)
  for (int dx = -radius; dx <= radius; ++dx) sum += at(dx, dy);
return sum / ((2 * radius + 1) * (2 * radius + 1));"""

ADAM7 = [
    *[(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4)],
    *[(0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)],
]


def noise(*shape, dtype=np.uint8, limit=None):
    limit = limit or np.iinfo(dtype).max + 1
    return np.random.default_rng(0).integers(limit, size=shape).astype(dtype)


def smooth(height, width, mode="RGB"):
    """Lossy formats keep it well."""
    coarse = Image.fromarray(noise(4, 4, 3))
    return coarse.resize((width, height), Image.Resampling.BICUBIC).convert(mode)


def write_large_progressive_jpeg(name, mode="RGB", **options):
    """Too large to be held whole. It has flat parts and noisy ones, and ends inside its blocks."""
    image = Image.new(mode, (2403, 2407 if mode == "RGB" else 7011), "grey")
    image.paste(smooth(500, 700, mode))
    image.paste(Image.fromarray(noise(300, 300, 3)), (image.width - 300, image.height - 300))
    image.save(name, "JPEG", progressive=True, **options)


def flawed_headers(jpeg):
    """The same RGB image with each flaw that libjpeg only warns of."""
    band = jpeg.index(b"\xff\xda") + 11
    adobe = b"\xff\xee\0\x0eAdobe\0\x64\0\0\0\0\x07"
    return [
        jpeg.replace(b"\xff\xdb", b".\xff\0.\xff\xdb"),
        jpeg.replace(b"JFIF\0\1", b"JFIF\0\3"),
        jpeg[:band] + bytes(3) + jpeg[band + 3 :],
        jpeg[:2] + adobe + jpeg[jpeg.index(b"\xff\xdb") :],
    ]


def pixels_of(file, mode=None):
    with Image.open(file) as image:
        return np.asarray(image.convert(mode) if mode else image)


def distance(a, b):
    a, b = np.asarray(a, float), np.asarray(b, float)
    assert a.shape == b.shape
    return np.abs(a - b).max()


def padded(pixels, radius, edge):
    mode = {"clamp": "edge", "zero": "constant", "mirror": "reflect"}[edge]
    return np.pad(pixels, [(radius, radius)] * 2 + [(0, 0)] * (pixels.ndim - 2), mode)


def shifted(pixels, dx, dy, edge):
    radius = max(abs(dx), abs(dy))
    height, width = pixels.shape[:2]
    return padded(pixels, radius, edge)[radius + dy :, radius + dx :][:height, :width]


def box_blur(pixels, radius, edge):
    offsets = range(-radius, radius + 1)
    parts = [shifted(pixels.astype(float), dx, dy, edge) for dx in offsets for dy in offsets]
    return np.mean(parts, axis=0)


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def write_png(name, samples, bits=8, interlaced=False, palette=b"", claimed_size=None):
    """Pillow writes neither interlaced files, nor colour of 16 bits, nor grey of 2 or 4."""

    def packed(row):
        if bits >= 8:
            return row.astype(f">u{bits // 8}").tobytes()
        return np.packbits(np.unpackbits(row.reshape(-1, 1), axis=1)[:, -bits:]).tobytes()

    height, width, channels = samples.shape
    passes = [samples[y::dy, x::dx] for x, y, dx, dy in ADAM7] if interlaced else [samples]
    data = zlib.compress(b"".join(b"\0" + packed(row) for p in passes if p.size for row in p), 1)
    colour_type = 3 if palette else [0, 4, 2, 6][channels - 1]
    size = claimed_size or (width, height)
    header = struct.pack(">IIBBBBB", *size, bits, colour_type, 0, 0, interlaced)
    parts = [chunk(b"IDAT", data[start : start + 9000]) for start in range(0, len(data), 9000)]
    chunks = [chunk(b"IHDR", header), palette, *parts, chunk(b"IEND", b"")]
    Path(name).write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(chunks))


def read_plain_png(name):
    """The bit depth and the bytes of each row, of a PNG whose rows have no filter."""
    file, position, data = Path(name).read_bytes(), 8, b""
    _, height, bits = struct.unpack_from(">IIB", file, 16)
    while position < len(file):
        size, kind = struct.unpack_from(">I4s", file, position)
        data += file[position + 8 :][:size] if kind == b"IDAT" else b""
        position += size + 12
    rows = np.frombuffer(zlib.decompress(data), np.uint8).reshape(height, -1)
    assert not rows[:, 0].any()
    return bits, rows[:, 1:].copy()
