"""The scale of samples that are not of 8 bits."""

import struct
import zlib

import cv2
import imagecodecs
import numpy as np
import pytest

from irispbt.formats.captures import read_capture
from tests.formats.files import record_2005, record_2011, saved, tiff

GREY = np.random.default_rng(0).integers(0, 256, (60, 80), np.uint8)
PICTURES = {"exposed": GREY, "underexposed": GREY // 20}
SIZE = GREY.shape[::-1]


def scaled(grey, white):
    return np.rint(grey / 255 * white).astype(np.uint16)


def with_significant_bits(samples, bits):
    png, chunk = saved(samples), b"sBIT" + bytes([bits])
    return png[:33] + struct.pack(">I", 1) + chunk + struct.pack(">I", zlib.crc32(chunk)) + png[33:]


def raw_record(samples, bits):
    return record_2005(
        [(1, [samples.astype(">u2" if bits > 8 else "u1").tobytes()])], size=SIZE, encoding=2, depth=bits
    )


STATED = {
    "JPEG 2000": lambda samples, bits: imagecodecs.jpeg2k_encode(samples, bitspersample=bits),
    "colour JPEG 2000": lambda samples, bits: imagecodecs.jpeg2k_encode(np.dstack([samples] * 3), bitspersample=bits),
    "TIFF's largest sample": lambda samples, bits: tiff(samples, extratags=[(281, "H", 1, 2**bits - 1)]),
    "packed TIFF": lambda samples, bits: tiff(samples, bitspersample=bits),
    "PNG": lambda samples, bits: with_significant_bits(scaled(samples / (2**bits - 1) * 255, 65535), bits),
    "PNG left unscaled, with noise": lambda samples, bits: with_significant_bits(samples | 2, bits),
    "raw record": raw_record,
    "PNG record": lambda samples, bits: record_2011([(1, saved(samples))], depth=bits),
}


@pytest.mark.parametrize("form", STATED)
@pytest.mark.parametrize("bits", [10, 11, 12])
@pytest.mark.parametrize("exposure", PICTURES)
def test_a_stated_depth_decides_the_scale(form, bits, exposure):
    grey = PICTURES[exposure]
    np.testing.assert_array_equal(read_capture(STATED[form](scaled(grey, 2**bits - 1), bits)).grey, grey)


@pytest.mark.parametrize("white", [15, 100, 255, 256, 1000, 2047, 4095, 40000])
@pytest.mark.parametrize("exposure", PICTURES)
def test_a_pgms_maximum_decides_the_scale(white, exposure):
    samples = scaled(PICTURES[exposure], white)
    binary = b"P5 # by a camera\n%d %d %d\n" % (*SIZE, white) + samples.astype(">u2" if white > 255 else "u1").tobytes()
    text = b"P2 %d %d %d\n" % (*SIZE, white) + b" ".join(b"%d" % sample for sample in samples.flat) + b"\n"
    for data in (binary, text):
        np.testing.assert_allclose(read_capture(data).grey, samples / white * 255, atol=1)


def test_a_raw_record_of_six_bits_is_stretched():
    np.testing.assert_allclose(read_capture(raw_record(scaled(GREY, 63), 6)).grey, GREY.astype(int), atol=2)


def test_a_depth_that_the_samples_contradict_is_not_believed():
    for record in (raw_record(scaled(GREY, 65535), 12), record_2011([(1, saved(GREY))], depth=12)):
        np.testing.assert_array_equal(read_capture(record).grey, GREY)


HOT = {"one": np.s_[0, 0], "scattered": np.s_[3::9, 2::7], "a patch": np.s_[20:23, 30:33], "a line": np.s_[:, 40]}


@pytest.mark.parametrize("where", HOT)
@pytest.mark.parametrize("bits", [8, 10, 12, 14])
def test_hot_pixels_do_not_change_the_inferred_depth(where, bits):
    samples, expected = GREY.astype(np.uint16) << bits - 8, GREY.copy()
    samples[HOT[where]], expected[HOT[where]] = 65535, 255
    for source in (samples, saved(samples), np.dstack([samples] * 3)):
        np.testing.assert_array_equal(read_capture(source).grey, expected)


def test_noise_is_not_taken_for_hot_pixels():
    grey = np.where((np.indices(GREY.shape).sum(axis=0) % 2) > 0, GREY, 0)
    np.testing.assert_array_equal(read_capture(scaled(grey, 65535)).grey, grey)


def test_a_glint_keeps_a_dark_16_bit_image_dark():
    grey = cv2.circle(GREY // 20, (40, 30), 3, 255, cv2.FILLED)
    np.testing.assert_array_equal(read_capture(scaled(grey, 65535)).grey, grey)
