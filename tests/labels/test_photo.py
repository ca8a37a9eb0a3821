"""From bytes to pixels, and barcodes."""

import base64
import io
import json
import struct
import zlib

import numpy as np
import pytest
import zxingcpp
from PIL import Image

from app.contributions.reader import read_barcode
from app.core.errors import Refusal
from app.labels.photo import START_OF_SCAN, decode
from app.labels.read import MAX_BYTES
from bench.packs import encode, photograph
from tests.support import real_data

UPRIGHT = np.full((64, 96, 3), 255, np.uint8)
UPRIGHT[:32, :32] = 0
HEIC = base64.b64decode(
    "AAAAHGZ0eXBoZWljAAAAAG1pZjFoZWljbWlhZgAAAaFtZXRhAAAAAAAAACFoZGxyAAAAAAAAAABwaWN0AAAAAAAAAAAA"
    "AAAAAAAAADRpbG9jAAAAAERAAAIAAQAAAAABxQABAAAAAAAAAB0AAgAAAAAB4gABAAAAAAAAACQAAAA4aWluZgAAAAAA"
    "AgAAABVpbmZlAgAAAAABAABodmMxAAAAABVpbmZlAgAAAQACAABFeGlmAAAAAA5waXRtAAAAAAABAAAA4GlwcnAAAADA"
    "aXBjbwAAAHhodmNDAQNwAAAAkAAAAAAAHvAA/P34+AAADwNgAAEAGEABDAH//wNwAAADAJAAAAMAAAMAHroCQGEAAQAr"
    "QgEBA3AAAAMAkAAAAwAAAwAeoCCBhZbqSSmubgIaDAgAAAMAyAAAAwAIQGIAAQAHRAHBcrAiQAAAABNjb2xybmNseAAB"
    "AA0ABoAAAAAUaXNwZQAAAAAAAABAAAAAYAAAABBwaXhpAAAAAAMICAgAAAAJaXJvdAMAAAAYaXBtYQAAAAAAAAABAAEF"
    "gQIDBIUAAAAaaXJlZgAAAAAAAAAOY2RzYwACAAEAAQAAAEltZGF0AAAAGSgBr1j4gZJfF/rdC4D4tE//7YQeCTvjVYAA"
    "AAAGRXhpZgAATU0AKgAAAAgAAQESAAMAAAABAAYAAAAAAAA="
)
"""`UPRIGHT`, stored sideways. Our HEIC library only decodes."""


def is_upright(pixels):
    return pixels.shape == UPRIGHT.shape and np.abs(pixels - UPRIGHT.astype(int)).mean() < 4


def saved(image, image_format, **options):
    file = io.BytesIO()
    image.save(file, image_format, **options)
    return file.getvalue()


def refusal_of(photo):
    with pytest.raises(Refusal) as caught:
        decode(photo)
    return caught.value.error, caught.value.status


@pytest.mark.parametrize("image_format", ["JPEG", "PNG", "WEBP", "MPO"])
def test_a_photo_stored_sideways_is_turned_upright(image_format):
    exif = Image.Exif()
    exif[0x0112] = 6
    sideways = Image.fromarray(np.rot90(UPRIGHT))
    more = {"save_all": True, "append_images": [sideways]} if image_format == "MPO" else {}
    assert is_upright(decode(saved(sideways, image_format, exif=exif, **more)))


def test_a_large_photo_stored_sideways_is_turned_as_well_as_shrunk():
    exif = Image.Exif()
    exif[0x0112] = 6
    for width, shrunk in ((3000, 2400), (4000, 2000)):
        photo = saved(Image.new("RGB", (width, width // 100)), "PNG", exif=exif)
        assert decode(photo).shape == (shrunk, shrunk // 100, 3)


def test_a_camera_s_faulty_metadata_does_not_stop_a_photo_being_turned():
    orientation = struct.pack(">HHIH2x", 0x0112, 3, 1, 6)
    resolution_as_text = struct.pack(">HHI4s", 0x011A, 2, 4, b"n/a")
    exif = b"Exif\0\0MM\0*\0\0\0\x08\0\2" + orientation + resolution_as_text + bytes(4)
    assert is_upright(decode(saved(Image.fromarray(np.rot90(UPRIGHT)), "JPEG", exif=exif)))


def test_a_heic_photo_is_decoded_upright():
    assert is_upright(decode(HEIC))


@pytest.mark.parametrize(
    ("mode", "image_format"), [("CMYK", "JPEG"), ("L", "JPEG"), ("P", "PNG"), ("1", "PNG")]
)
def test_any_kind_of_colour_gives_the_same_picture(mode, image_format):
    assert is_upright(decode(saved(Image.fromarray(UPRIGHT).convert(mode), image_format)))


def test_sixteen_bit_grey_keeps_its_shades():
    grey = Image.fromarray(np.full((8, 8), 128 * 256, np.uint16))
    assert decode(saved(grey, "PNG")).mean() == 128


def test_a_photo_too_small_to_halve_is_still_bounded():
    assert decode(saved(Image.new("L", (3600, 1200)), "JPEG")).shape == (800, 2400, 3)


@pytest.mark.parametrize("image_format", ["PNG", "WEBP"])
def test_transparency_is_laid_on_white(image_format):
    black_ink = np.dstack([np.zeros_like(UPRIGHT), 255 - UPRIGHT[..., 0]])
    assert is_upright(decode(saved(Image.fromarray(black_ink), image_format)))


def test_a_palette_keeps_its_transparency():
    image = Image.fromarray(UPRIGHT[..., 0] // 255, "P")
    image.putpalette([0] * 6)
    assert is_upright(decode(saved(image, "PNG", transparency=1)))


@pytest.mark.parametrize("image_format", ["PNG", "WEBP"])
@pytest.mark.parametrize("frames", [[], ["blue"]], ids=["still", "animated"])
def test_the_first_frame_keeps_its_colours(image_format, frames):
    first, *rest = (Image.new("RGB", (8, 8), colour) for colour in ("red", *frames))
    pixels = decode(saved(first, image_format, save_all=True, append_images=rest, lossless=True))
    assert (pixels == (255, 0, 0)).all()


def test_a_photo_too_big_for_this_process_is_decoded_in_another(monkeypatch):
    monkeypatch.setattr("app.labels.photo.SPARE_BYTES", 0)
    monkeypatch.delattr("app.labels.shrinking._reduced")
    assert is_upright(decode(HEIC))
    assert refusal_of(encode(UPRIGHT, "PNG")[:-90]) == ("not_an_image", 422)


def test_a_small_file_that_asks_for_endless_work_is_stopped(monkeypatch):
    monkeypatch.setattr("app.labels.photo.MAX_CPU_SECONDS", 0.2)
    jpeg = saved(Image.new("L", (2000, 2000)), "JPEG", progressive=True)
    last_scan, end = jpeg[jpeg.rindex(START_OF_SCAN) : -2], jpeg[-2:]
    assert refusal_of(jpeg[:-2] + last_scan * 5000 + end) == ("too_large", 413)


def test_a_jpeg_with_a_video_after_it_is_still_a_photo():
    assert is_upright(decode(encode(UPRIGHT) + START_OF_SCAN * 100))


@pytest.mark.parametrize(
    ("image_format", "header_bytes", "piece"),
    [("JPEG", 2, b"\xff\xe5\0\2"), ("PNG", 33, b"\0\0\0\0abCd" + zlib.crc32(b"abCd").to_bytes(4))],
    ids=["JPEG", "PNG"],
)
def test_a_file_of_countless_empty_pieces_is_refused(image_format, header_bytes, piece):
    photo = encode(UPRIGHT, image_format)
    header, rest = photo[:header_bytes], photo[header_bytes:]
    assert is_upright(decode(header + piece * 1000 + rest))
    assert refusal_of(header + piece * 100_000 + rest) == ("not_an_image", 422)


@pytest.mark.parametrize("size", [(70_000, 1), (1, 70_000)])
def test_an_endless_strip_is_refused(size):
    assert refusal_of(saved(Image.new("L", size), "PNG")) == ("too_large", 413)


@pytest.mark.parametrize("image_format", ["JPEG", "PNG"])
def test_a_twelve_megapixel_photo_is_halved(image_format):
    assert decode(saved(Image.new("L", (4032, 3024)), image_format)).shape == (1512, 2016, 3)


@pytest.mark.parametrize(
    "photo",
    [
        b"",
        b"Ingredients: rice",
        saved(Image.new("L", (9, 9)), "GIF"),
        encode(UPRIGHT)[:-90],
        HEIC[:-30],
        encode(UPRIGHT, "WEBP")[:-30],
    ],
    ids=["empty", "text", "gif", "half a jpeg", "half a heic", "half a webp"],
)
def test_what_is_not_a_whole_photo_is_refused(photo):
    assert refusal_of(photo) == ("not_an_image", 422)


def test_too_many_bytes_are_refused():
    assert refusal_of(encode(UPRIGHT).ljust(MAX_BYTES + 1)) == ("too_large", 413)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [7800, 11_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header_alone(side):
    png = encode(UPRIGHT, "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    claimed = png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]
    assert refusal_of(claimed) == ("too_large", 413)


@pytest.mark.parametrize(
    ("digits", "kind", "symbology", "degrees"),
    [("9521234567899", "EAN13", "ean_13", 40), ("95200002", "EAN8", "ean_8", 180)],
)
def test_a_barcode_is_read_at_any_angle(digits, kind, symbology, degrees):
    barcode = zxingcpp.create_barcode(digits, getattr(zxingcpp.BarcodeFormat, kind))
    pixels = np.dstack([np.pad(barcode.to_image(scale=4), 30, constant_values=255)] * 3)
    assert read_barcode(photograph(pixels, long_side=900, degrees=degrees)) == (digits, symbology)


def test_a_photo_with_no_barcode_is_refused():
    with pytest.raises(Refusal, match="type the digits"):
        read_barcode(encode(UPRIGHT))


def test_real_barcodes_are_read_right():
    folder = real_data("labels")
    for row in map(json.loads, (folder / "labels.jsonl").read_text("utf-8").splitlines()):
        if row["barcode"]:
            assert read_barcode((folder / row["file"]).read_bytes())[0] == row["barcode"].zfill(13)
