"""An RGB file to a file, as a whole process, beside libvips and Pillow with NumPy."""

import io
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from bench.harness.contenders import LIBVIPS, PILLOW, Contender, Session
from bench.harness.job import BenchError
from bench.harness.rows import Entry, Ratio, Row, Table
from bench.harness.whole_process import Cost, cost_of
from bench.workloads.images import with_pillow
from bench.workloads.images.with_pillow import COMPRESSION, JOBS, QUALITY

COMMAND = Contender("ours_command", "Crosswarp", "../bin/crosswarp")
SPEED_OVER_LIBVIPS = Ratio("Speed over libvips", LIBVIPS, COMMAND)
SPEED_OVER_PILLOW = Ratio("Speed over Pillow", PILLOW, COMMAND)
IMAGES = Table(
    "images",
    "Image of 7000²",
    [COMMAND, LIBVIPS, PILLOW],
    [SPEED_OVER_LIBVIPS, SPEED_OVER_PILLOW],
    shows_settings=True,
)
# As tall as a JPEG can be. Pillow and NumPy would need over 10 GiB.
TALL = Table("tall", "Taller image", [COMMAND, LIBVIPS], [SPEED_OVER_LIBVIPS], shows_settings=True)

SIDE = 7000
SECONDS_FOR_EACH = 2
EXPRESSIONS = {
    "gain": "pixel * 1.1 - 0.05",
    "formula": "mix(dot(pixel.rgb, float3(0.299, 0.587, 0.114)), pixel.rgb, 1.4) * 1.1 - 0.05",
    "blur": "(at(-1, -1) + at(0, -1) + at(1, -1) + at(-1, 0) + pixel + at(1, 0)"
    " + at(-1, 1) + at(0, 1) + at(1, 1)) / 9",
}
Image.MAX_IMAGE_PIXELS = None


@dataclass(frozen=True)
class Case:
    job: str
    extension: str
    is_tall: bool = False


def run(session: Session, command: list[str | Path]) -> Cost:
    try:
        return cost_of(command, {"CROSSWARP_CACHE_DIR": str(session.scratch / "cache")})
    except subprocess.CalledProcessError as error:
        raise BenchError(error.stderr.strip()) from error


def picture() -> Image.Image:
    """Like a photograph, it has broad shapes, fine detail and some grain."""
    random = np.random.default_rng(0)

    def noise(side: int, size: int) -> Image.Image:
        coarse = Image.fromarray(random.integers(256, size=(side, side, 3), dtype=np.uint8))
        return coarse.resize((size, size), Image.Resampling.BICUBIC)

    detail = Image.blend(noise(100, 1000), noise(1000, 1000), 0.4)
    tiles = Image.fromarray(np.tile(np.asarray(detail), (SIDE // 1000, SIDE // 1000, 1)))
    return Image.blend(noise(30, SIDE), tiles, 0.3)


def input_file(session: Session, case: Case) -> Path:
    file = session.scratch / f"{'tall' if case.is_tall else 'square'}{case.extension}"
    if file.exists():
        return file
    if case.is_tall:
        square = input_file(session, Case(case.job, case.extension))
        run(session, command_for(session, LIBVIPS, "repeat", square, file))
    else:
        picture().save(file, quality=QUALITY, compress_level=1)
    return file


def command_for(
    session: Session, contender: Contender, job: str, source: Path, output: Path
) -> list[str | Path]:
    is_png = output.suffix == ".png"
    if contender == PILLOW:
        return [sys.executable, "-P", with_pillow.__file__, job, source, output]
    program = session.build / "bench" / contender.program
    if contender == LIBVIPS:
        options = f"[compression={COMPRESSION}]" if is_png else f"[Q={QUALITY}]"
        return [program, job, source, f"{output}{options}"]
    option = f"--compression={COMPRESSION}" if is_png else f"--quality={QUALITY}"
    expression = [f"--expr={EXPRESSIONS[job]}", f"--radius={int(job == 'blur')}", "--device=cpu"]
    return [program, "image", source, output, *expression, option]


def last_rows(file: Path, is_tall: bool) -> Image.Image:
    """They start at a JPEG block. A tall image is read at an eighth of its size."""
    with Image.open(file) as image:
        if is_tall:
            image.draft("RGB", (image.width // 8, image.height // 8))
        return image.crop((0, image.height // 16 * 16 - 64, image.width, image.height))


def check(case: Case, source: Path, output: Path) -> None:
    before = last_rows(source, case.is_tall)
    expected = JOBS[case.job](before)
    if case.extension == ".jpg" and not case.is_tall:
        expected.save(encoded := io.BytesIO(), "JPEG", quality=QUALITY)
        expected = Image.open(encoded)

    def distance(image: Image.Image) -> float:
        return float(np.abs(np.asarray(image, np.int16) - np.asarray(expected))[16:].mean())

    if (error := distance(last_rows(output, case.is_tall))) > distance(before) / 2:
        raise BenchError(f"its pixels are {error:.2f} from the reference's, on average")


def enter(case: Case, session: Session, contender: Contender, stack: ExitStack) -> Entry:
    source, output = input_file(session, case), session.scratch / f"output{case.extension}"
    stack.callback(output.unlink, missing_ok=True)
    if contender == COMMAND:  # Fills the kernel cache.
        Image.new("RGB", (SIDE, 100)).save(output)
        run(session, command_for(session, contender, case.job, output, output))

    def run_once() -> Cost:
        output.unlink(missing_ok=True)
        return run(session, command_for(session, contender, case.job, source, output))

    def turns(first: float) -> Iterator[list[float]]:
        yield [first]
        for _ in range(int(SECONDS_FOR_EACH / first)):
            yield [run_once().seconds]

    cost = run_once()
    check(case, source, output)
    return Entry(partial(next, turns(cost.seconds), []), f"{cost.peak_bytes / 2**20:.0f} MiB")


ROWS = [
    Row(name, title, TALL if case.is_tall else IMAGES, partial(enter, case))
    for name, title, case in [
        ("jpeg_gain", "JPEG, gain and offset", Case("gain", ".jpg")),
        ("jpeg_formula", "JPEG, per-pixel formula", Case("formula", ".jpg")),
        ("jpeg_box", "JPEG, 3 × 3 blur", Case("blur", ".jpg")),
        ("png_box", "PNG, 3 × 3 blur", Case("blur", ".png")),
        ("tall_jpeg", "JPEG of 7000 × 65,500, per-pixel formula", Case("formula", ".jpg", True)),
    ]
]
