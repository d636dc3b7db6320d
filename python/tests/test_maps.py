"""Maps as GDAL and Pillow write them, and ours as GDAL reads them."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import rasterio
from numpy.typing import NDArray
from PIL import Image
from rasterio import Affine
from rasterio.crs import CRS
from rasterio.shutil import copy

import ashlab

pytestmark = [
    pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning"),
    pytest.mark.filterwarnings("ignore::PendingDeprecationWarning"),
]

MODEL = "version = 1\nrules = []\ngrid = 'box:9x9'\n[fields]\nland = { white = 255, missing = -1 }\n"
NORTH_UP = Affine(30, 0, 500_000, 0, -30, 4_100_210)
# No side is a multiple of a tile's, nor of a byte.
LEVELS = np.random.default_rng(1).integers(0, 120, (37, 45))
CLASSES = LEVELS % 4
COLOURS = {0: (70, 110, 170), 1: (220, 30, 30), 2: (40, 120, 50), 3: (225, 215, 90)}
ALBERS = "+proj=aea +lat_0=23 +lon_0=-96 +lat_1=29.5 +lat_2=45.5 +datum=WGS84"


def write(name: str, values: NDArray[Any], **profile: Any) -> str:
    bands = values.reshape(-1, *values.shape[-2:])
    count, height, width = bands.shape
    profile = {"driver": "GTiff", "crs": "EPSG:32611", "transform": NORTH_UP, "dtype": values.dtype} | profile
    with rasterio.open(name, "w", count=count, height=height, width=width, **profile) as file:
        file.write(bands)
    return name


def land(place: str) -> NDArray[np.float32]:
    return ashlab.Universe(rule=MODEL, fields={"land": place}).fields["land"]


def assert_same(found: NDArray[Any], wanted: NDArray[Any]) -> None:
    np.testing.assert_allclose(found, wanted, rtol=1e-6)


@pytest.mark.parametrize("layout", [{"blockysize": 5}, {"tiled": True, "blockxsize": 16, "blockysize": 32}])
@pytest.mark.parametrize("compress", ["none", "lzw", "deflate", "packbits", "zstd"])
@pytest.mark.parametrize(
    "dtype", ["uint8", "int8", "uint16", "int16", "uint32", "int32", "uint64", "int64", "float32", "float64"]
)
def test_every_sample_type_compression_and_layout(dtype, compress, layout):
    step = 0.125 if "float" in dtype else 1 if "8" in dtype else 250
    values = ((LEVELS - (0 if dtype.startswith("u") else 60)) * step).astype(dtype)
    for predictor in [1, 2, 3][: 1 if compress in ("none", "packbits") else 3 if "float" in dtype else 2]:
        for more in [{}, {"bigtiff": "yes"}, {"endianness": "big"}]:
            assert_same(land(write("a.tif", values, compress=compress, predictor=predictor, **layout, **more)), values)


@pytest.mark.parametrize(("bits", "compress"), [(1, "none"), (1, "ccittfax4"), (2, "lzw"), (3, "none"), (4, "deflate")])
def test_samples_smaller_than_a_byte(bits, compress):
    values = (LEVELS % 2**bits).astype("uint8")
    for layout in [{}, {"tiled": True, "blockxsize": 16, "blockysize": 16}]:
        assert_same(land(write("a.tif", values, nbits=bits, compress=compress, **layout)), values)


def test_floats_of_16_bits():
    assert_same(land(write("a.tif", (LEVELS / 8).astype("float32"), nbits=16)), LEVELS / 8)


@pytest.mark.parametrize("interleave", ["pixel", "band"])
@pytest.mark.parametrize("dtype", ["uint8", "float32"])
def test_one_of_several_bands_must_be_picked(interleave, dtype):
    bands = np.stack([LEVELS + band for band in range(5)]).astype(dtype)
    for layout in [{"blockysize": 8}, {"tiled": True, "blockxsize": 16, "blockysize": 16}]:
        write("a.tif", bands, interleave=interleave, compress="lzw", predictor=2, **layout)
        for band in range(5):
            assert_same(land(f"a.tif:band={band + 1}"), bands[band])
    with pytest.raises(ashlab.InputError, match="band=1"):
        land("a.tif")
    with pytest.raises(ashlab.InputError, match="no band 6"):
        land("a.tif:band=6")


@pytest.mark.parametrize(
    ("dtype", "nodata"),
    [("uint8", 255), ("int16", -32768), ("float32", np.nan), ("float32", -3.4028235e38), ("float64", -1.797e308)],
)
def test_nodata(dtype, nodata):
    write("a.tif", np.where(CLASSES == 0, nodata, LEVELS).astype(dtype), nodata=nodata)
    assert_same(land("a.tif"), np.where(CLASSES == 0, -1, LEVELS))
    assert_same(land("a.tif:nodata=7"), np.where(CLASSES == 0, 7, LEVELS))


def test_masks_alpha_and_tiles_that_are_left_out_have_no_data():
    values, shown = LEVELS.astype("uint8"), np.where(CLASSES == 0, 0, 255).astype("uint8")
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=True), rasterio.open(write("masked.tif", values), "r+") as file:
        file.write_mask(shown)
        file.build_overviews([2])
    write("alpha.tif", np.stack([values, shown]), alpha="yes")
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=False), rasterio.open(write("beside.tif", values), "r+") as file:
        file.write_mask(shown)
    for name in ["masked.tif", "beside.tif", "alpha.tif"]:
        assert_same(land(name), np.where(shown, LEVELS, -1))
    values[:16, :32] = 200
    write("sparse.tif", values, nodata=200, sparse_ok=True, tiled=True, blockxsize=16, blockysize=16)
    assert_same(land("sparse.tif"), np.where(values == 200, -1, LEVELS))


def test_a_cloud_optimised_geotiff_is_read_at_full_size():
    values = np.tile(LEVELS, (9, 9)).astype("int16")
    copy(write("a.tif", values), "cog.tif", driver="COG", blocksize=128)
    assert_same(land("cog.tif"), values)


def test_scale_and_offset_are_applied():
    with rasterio.open(write("a.tif", LEVELS.astype("int16")), "r+") as file:
        file.scales, file.offsets = [0.25], [100]
    assert_same(land("a.tif"), LEVELS / 4 + 100)


def test_the_classes_of_a_geotiff_count_and_not_their_colours():
    with rasterio.open(write("a.tif", CLASSES.astype("uint8"), photometric="palette"), "r+") as file:
        file.write_colormap(1, COLOURS)
    assert_same(land("a.tif"), CLASSES)
    assert_same(land(write("b.tif", CLASSES.astype("uint8"), photometric="miniswhite")), CLASSES)


def test_jpeg_agrees_with_gdal():
    ramp = np.add.outer(np.arange(32), np.arange(48))
    write("a.tif", np.stack([ramp, 2 * ramp, 200 - ramp]).astype("uint8"), compress="jpeg", photometric="ycbcr")
    with rasterio.open("a.tif") as file:
        np.testing.assert_allclose(land("a.tif:band=2"), file.read(2), atol=3)


@pytest.mark.parametrize("name", ["a.png", "a.gif", "a.tif"])
def test_pillows_greys_bits_palettes_and_colours(name):
    Image.fromarray(LEVELS.astype("uint8")).save(name)
    assert_same(land(name), LEVELS)
    Image.fromarray(CLASSES == 0).save(name)
    assert_same(land(name), 255 * (CLASSES == 0))
    assert_same(ashlab.Pattern(f"{name}:light", grid="box:45x37").to_numpy(), CLASSES == 0)
    image = Image.fromarray(CLASSES.astype("uint8"))
    image.putpalette([part for colour in COLOURS.values() for part in colour])
    image.save(name)
    assert_same(land(f"{name}:other=same"), CLASSES)
    for picture in [image, image.convert("RGB")]:
        picture.save(name)
        with pytest.raises(ashlab.InputError, match="brightness"):
            land(name)
        assert_same(land(f"{name}:#dc1e1e=5,other=0"), 5 * (CLASSES == 1))
        assert_same(land(f"{name}:brightness"), np.mean(list(COLOURS.values()), axis=1)[CLASSES])


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_16_bits_are_shades_only_if_they_reach_towards_white(name):
    Image.fromarray((2 * 257 * LEVELS).astype("uint16")).save(name)
    assert_same(land(name), 2 * LEVELS)
    Image.fromarray((20 * LEVELS).astype("uint16")).save(name)
    with pytest.raises(ashlab.InputError, match="other=same"):
        land(name)
    assert_same(land(f"{name}:other=same"), 20 * LEVELS)


def test_pages_frames_and_orientation():
    first, second = (Image.fromarray(values.astype("uint8")) for values in (LEVELS, LEVELS + 9))
    for name, cause in [("a.tif", "page=1"), ("a.gif", "animation")]:
        first.save(name, save_all=True, append_images=[second])
        with pytest.raises(ashlab.InputError, match=cause):
            land(name)
    assert_same(land("a.tif:page=2"), LEVELS + 9)
    for orientation in [2, 3, 4]:
        first.save("b.tif", tiffinfo={274: orientation})
        assert_same(land("b.tif"), np.array(Image.open("b.tif")))


@pytest.mark.parametrize(
    ("driver", "name", "more"),
    [
        ("AAIGrid", "a.asc", {}),
        ("XYZ", "a.xyz", {}),
        ("XYZ", "a.csv", {"add_header_line": True, "column_separator": ","}),
        ("PNG", "a.png", {}),
        ("GIF", "a.gif", {"worldfile": True}),
    ],
)
def test_gdals_other_formats_keep_their_place(command, driver, name, more):
    copy(write("a.tif", LEVELS.astype("uint8")), name, driver=driver, **more)
    Path("m.toml").write_text(MODEL)
    command(f"run --rule m.toml --field land={name} --show land -g 0 -o out.tif")
    with rasterio.open("out.tif") as file:
        assert file.transform == NORTH_UP
        assert_same(file.read(1), LEVELS)


@pytest.mark.parametrize("crs", ["EPSG:32611", "EPSG:4326", "EPSG:3035", "EPSG:2263", "ESRI:54009", ALBERS])
@pytest.mark.parametrize("source", ["in.tif", "in.asc"])
@pytest.mark.parametrize("target", ["out.tif", "out.asc"])
def test_the_georeference_goes_from_input_to_output(crs, source, target):
    transform = Affine(1 / 120, 0, 10.1, 0, -1 / 60, 50.3) if crs == "EPSG:4326" else NORTH_UP
    values = np.where(CLASSES == 3, 9, CLASSES % 2).astype("uint8")
    write(source, values, driver="GTiff" if source == "in.tif" else "AAIGrid", crs=crs, transform=transform, nodata=9)
    pattern = pickle.loads(pickle.dumps(ashlab.Pattern(source)))
    if (crs, source, target) == (ALBERS, "in.tif", "out.asc"):
        with pytest.raises(ashlab.Error, match=r"write \.tif"):
            pattern.save(target)
        return
    pattern.save(target)
    with rasterio.open(target) as file:
        assert file.transform.almost_equals(transform, 1e-9)
        assert file.crs.to_dict() == CRS.from_user_input(crs).to_dict()
        assert_same(file.read(1, masked=True).filled(9), values)


def test_south_up_and_centred_grids_line_up_with_north_up_ones(command):
    values = LEVELS.astype("int16")
    write("north.tif", values)
    write("south.tif", values[::-1], transform=NORTH_UP * Affine(1, 0, 0, 0, -1, len(values)))
    with rasterio.open(write("points.tif", values), "r+") as file:
        file.update_tags(AREA_OR_POINT="Point")
    Path("m.toml").write_text(MODEL + "sea = 0")
    for name in ["south.tif", "points.tif"]:
        command(f"run --rule m.toml --field land={name} --field sea=north.tif --show land -g 0 -o out.tif")
        with rasterio.open("out.tif") as file:
            assert file.transform == NORTH_UP
            assert_same(file.read(1), values)


def test_a_rotated_grid_stays_so_or_is_rejected():
    transform = NORTH_UP * Affine.rotation(20)
    pattern = ashlab.Pattern(write("a.tif", (CLASSES % 2).astype("uint8"), transform=transform))
    pattern.save("out.tif")
    with rasterio.open("out.tif") as file:
        assert file.transform == transform
    with pytest.raises(ashlab.Error, match="rotated"):
        pattern.save("out.asc")


@pytest.mark.parametrize("other", [{"crs": "EPSG:32612"}, {"transform": NORTH_UP * Affine.translation(0.5, 0)}])
def test_layers_that_lie_elsewhere_are_rejected(other):
    write("a.tif", (CLASSES % 2).astype("uint8"))
    write("b.tif", LEVELS.astype("uint8"), **other)
    with pytest.raises(ashlab.InputError, match="do not line up"):
        ashlab.Pattern("a.tif", rule=MODEL + "sea = 0", fields={"sea": "b.tif"})
    assert_same(ashlab.Universe("a.tif", rule=MODEL, fields={"land": "b.tif:georeference=none"}).fields["land"], LEVELS)


def test_a_damaged_file_is_an_error_and_never_a_crash():
    random, small = np.random.default_rng(2), LEVELS[:20, :20].astype("uint8")
    write("a.tif", small, tiled=True, blockxsize=16, blockysize=16, compress="zstd", predictor=2)
    write("b.tif", np.stack([small] * 3), interleave="band", compress="lzw")
    Image.fromarray(small).save("c.gif")
    outcomes = set()
    for name in ["a.tif", "b.tif", "c.gif"] * 300:
        content = np.fromfile(name, "uint8")
        content[random.integers(4, 260, 2)] = random.choice([0, 1, 2, 3, 8, 16, 255], 2)
        content.tofile("damaged")
        try:
            outcomes.add(land("damaged").size > 0)
        except ashlab.Error as error:
            assert "damaged: " in str(error)
            outcomes.add(False)
    assert outcomes == {True, False}
