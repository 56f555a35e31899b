"""Image files and ISO records, written as other programs would write them."""

import io
import struct

import cv2
import numpy as np
from PIL import Image


def saved(pixels, format="PNG", mode=None, **options):
    image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
    file = io.BytesIO()
    (image.convert(mode) if mode else image).save(file, format, **options)
    return file.getvalue()


def tiff(samples, **options):
    import tifffile  # slow to import, and most users of this module write no such file

    tifffile.imwrite(file := io.BytesIO(), samples, **options)
    return file.getvalue()


def lossless_forms(grey):
    """The same pixels in every lossless form that is read, by name."""
    rgb = np.dstack([grey] * 3)
    shuffled = Image.fromarray(255 - grey).convert("P")
    shuffled.putpalette([255 - index for index in range(256) for _ in range(3)])
    forms = {
        "PNG grey and alpha": saved(grey, mode="LA"),
        "PNG palette": saved(shuffled),
        "BMP palette": saved(shuffled, "BMP"),
        "TIFF palette": saved(shuffled, "TIFF"),
        "TIFF CMYK": saved(grey, "TIFF", "CMYK"),
        "TIFF LZW": saved(grey, "TIFF", compression="tiff_lzw"),
        "JPEG 2000 codestream": saved(grey, "JPEG2000", no_jp2=True),
    }
    for format in ("PNG", "BMP", "TIFF", "WEBP", "JPEG2000", "PPM"):
        for mode in ("L", "RGB") if format == "PPM" else ("L", "RGB", "RGBA"):
            forms[f"{format} {mode}"] = saved(grey, format, mode, lossless=True)
    for bits in (8, 10, 12, 16):
        deep = grey.astype(np.uint16) << (bits - 8)
        for format in ("PNG", "TIFF", "JPEG2000", "PPM"):
            forms[f"{format} {bits} of 16 bits"] = saved(deep, format)
        for suffix in (".png", ".tiff"):
            forms[f"{suffix} colour, {bits} of 16 bits"] = cv2.imencode(suffix, np.dstack([deep] * 3))[1].tobytes()
    stretched = np.rint(grey * (4095 / 255)).astype(">u2")
    forms["PGM with a maximum of 4095"] = b"P5 %d %d 4095\n" % grey.shape[::-1] + stretched.tobytes()
    opaque = np.dstack([rgb.astype(np.uint16) << 4, np.full(grey.shape, 65535, np.uint16)])
    forms["PNG of 12 bits with 16-bit alpha"] = cv2.imencode(".png", opaque)[1].tobytes()
    return forms


def record_2011(images, *, size=(0, 0), kind=1, encoding=14, properties=0, depth=8, quality_blocks=1):
    """`images` are pairs of an eye's code and its bytes."""
    body = b""
    for number, (eye, data) in enumerate(images, 1):
        fields = bytes(14) + bytes([quality_blocks]) + bytes(5 * quality_blocks)
        fields += struct.pack(">HBBBBHHB", number, eye, kind, encoding, properties, *size, depth) + bytes(18)
        fields += struct.pack(">I", len(data)) + data
        body += struct.pack(">I", 4 + len(fields)) + fields
    return b"IIR\x00020\x00" + struct.pack(">IHBB", 16 + len(body), len(images), 0, len(images)) + body


def record_2005(eyes, *, size=(0, 0), encoding=14, properties=0, depth=8, polar=0):
    """`eyes` are pairs of an eye's code and the list of its images' bytes."""
    body = b""
    for eye, images in eyes:
        body += struct.pack(">BH", eye, len(images))
        for number, data in enumerate(images, 1):
            body += struct.pack(">HBHHI", number, 50, 0, 0, len(data)) + data
    fields = (45 + len(body), 0, len(eyes), 45, properties, 200, encoding, *size, depth, polar)
    return b"IIR\x00010\x00" + struct.pack(">IHBHHHHHHBB", *fields) + bytes(16) + body


def record_irex(eyes, *, kind=1, size=(0, 0), encoding=14, chain_code=b""):
    """`eyes` are pairs of an eye's code and its image's bytes."""
    boundaries = 2 * (struct.pack(">H", len(chain_code)) + chain_code)
    body = b"".join(struct.pack(">BHI", eye, 1, len(data)) + bytes(50) + boundaries + data for eye, data in eyes)
    fields = (kind, 46 + len(body), 0, len(eyes), 46, 0, 200, encoding, *size, 8, 0)
    return b"IIR\x00015\x00" + struct.pack(">BIHBHHHHHHBB", *fields) + bytes(16) + body
