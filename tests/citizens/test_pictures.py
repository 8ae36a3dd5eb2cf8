from io import BytesIO

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from citizens.actions import pictures
from citizens.models import Picture
from citizens.personality import Level
from runtime.refusals import Refusal


def file_of(image, kind="PNG", **options):
    file = BytesIO()
    image.save(file, kind, **options)
    file.seek(0)
    return file


@pytest.fixture
def resident(world):
    return world.citizen(owner=world.alice, level=Level.RESIDENT)


@pytest.fixture
def stored(world, resident):
    def upload(file):
        pictures.set_picture(resident, file, by=world.alice)
        return Image.open(BytesIO(Picture.objects.get(citizen=resident).image))

    return upload


@pytest.mark.parametrize(
    ("kind", "mode"),
    [("JPEG", "RGB"), ("JPEG", "CMYK"), ("PNG", "1"), ("PNG", "LA"), ("GIF", "P"), ("WEBP", "RGBA")],
)
@pytest.mark.parametrize("size", [(1, 1), (1500, 20)])
def test_any_picture_becomes_a_small_square(stored, kind, mode, size):
    image = stored(file_of(Image.new(mode, size), kind))
    assert (image.format, image.size) == ("WEBP", (256, 256))


def test_a_photo_is_turned_upright_and_loses_its_metadata(stored):
    photo = Image.new("RGB", (100, 100), "blue")
    photo.paste("red", (0, 0, 50, 100))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, "private name"
    image = stored(file_of(photo, "JPEG", exif=exif, comment="private note", icc_profile=b"private profile"))
    assert image.getpixel((230, 20))[0] > 200 > image.getpixel((20, 230))[0]
    assert not image.getexif()
    assert b"private" not in bytes(Picture.objects.get().image)


def test_a_photo_with_a_mistyped_tag_is_still_accepted(stored):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, "someone"
    text_as_resolution = exif.tobytes().replace(b"\x01\x3b", b"\x01\x28")
    assert stored(file_of(Image.new("RGB", (9, 9)), "JPEG", exif=text_as_resolution)).size == (256, 256)


def test_transparency_is_kept(stored):
    assert stored(file_of(Image.new("RGBA", (9, 9), (255, 0, 0, 0)))).getpixel((9, 9))[3] == 0
    assert stored(file_of(Image.new("P", (9, 9)), "GIF", transparency=0)).getpixel((9, 9))[3] == 0


def test_sixteen_bit_grey_keeps_its_shade(stored):
    assert stored(file_of(Image.new("I;16", (9, 9), 32768))).getpixel((9, 9))[0] == pytest.approx(128, abs=3)


@pytest.mark.parametrize(
    ("make", "code"),
    [
        (lambda: b"", "not_a_picture"),
        (lambda: b'<svg xmlns="http://www.w3.org/2000/svg"/>', "not_a_picture"),
        (lambda: file_of(Image.new("RGB", (9, 9)), "TIFF").read(), "not_a_picture"),
        (lambda: file_of(Image.effect_noise((99, 99), 50)).read()[:2000], "not_a_picture"),
        (lambda: bytes(8 * 2**20 + 1), "picture_too_large"),
        (lambda: file_of(Image.new("1", (6000, 6000))).read(), "picture_too_large"),
        (
            lambda: b"GIF89a\xff\xff\xff\xff" + file_of(Image.new("P", (1, 1)), "GIF").read()[10:],
            "picture_too_large",
        ),
    ],
)
def test_a_bad_file_is_refused_and_the_old_picture_stays(stored, resident, make, code):
    stored(file_of(Image.new("RGB", (9, 9))))
    tag = resident.picture_tag
    with pytest.raises(Refusal) as refusal:
        stored(BytesIO(make()))
    resident.refresh_from_db()
    assert (refusal.value.code, resident.picture_tag) == (code, tag)


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("kind", pictures.FORMATS)
def test_a_damaged_file_is_stored_or_refused(stored, kind):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, "someone"
    whole = file_of(Image.linear_gradient("L").resize((8, 8)), kind, exif=exif).read()

    @given(st.integers(0, min(len(whole), 120) - 1), st.binary(min_size=1, max_size=1))
    def damage(at, byte):
        try:
            assert stored(BytesIO(whole[:at] + byte + whole[at + 1 :])).size == (256, 256)
        except Refusal as refusal:
            assert refusal.field == "picture"

    damage()


def test_only_the_owner_of_a_resident_may_upload(world, resident):
    newcomer = world.citizen(owner=world.alice, level=Level.NEWCOMER)
    for citizen, user, code in [(newcomer, world.alice, "level_too_low"), (resident, world.bob, "forbidden")]:
        with pytest.raises(Refusal) as refusal:
            pictures.set_picture(citizen, file_of(Image.new("RGB", (9, 9))), by=user)
        assert refusal.value.code == code
