"""Uploaded avatars. Only their pixels are kept, so nothing that was hidden in a file is ever served."""

import hashlib
from io import BytesIO
from typing import IO

from PIL import ExifTags, Image, ImageOps

from accounts.access import require_owner
from accounts.models import User
from citizens.models import Citizen, Picture
from citizens.personality import PERK_LEVELS
from runtime.refusals import Refusal
from runtime.transactions import write
from runtime.validation import InvalidField

MAX_MEGABYTES = 8
MAX_MEGAPIXELS = 30
SIDE = 256
FORMATS = ("JPEG", "PNG", "GIF", "WEBP")
CONTENT_TYPE = "image/webp"
_ORIENTATION = ExifTags.Base.Orientation


def set_picture(citizen: Citizen, upload: IO[bytes], *, by: User) -> None:
    require_owner(by, citizen.seed.owner_id)
    if not citizen.has_perk("custom_avatar"):
        message = f"{citizen.name} can have a picture once it is a {PERK_LEVELS['custom_avatar'].title}."
        raise Refusal("level_too_low", message, status=403)
    image = _reencode(upload)  # slow, so other writers are not kept waiting for it
    with write():
        Picture.objects.update_or_create(citizen=citizen, defaults={"image": image})
        citizen.picture_tag = hashlib.sha256(image).hexdigest()[:16]
        citizen.save(update_fields=["picture_tag"])


@write()
def remove_picture(citizen: Citizen, *, by: User) -> None:
    require_owner(by, citizen.seed.owner_id)
    Picture.objects.filter(citizen=citizen).delete()
    citizen.picture_tag = ""
    citizen.save(update_fields=["picture_tag"])


def _reencode(upload: IO[bytes]) -> bytes:
    data = upload.read(MAX_MEGABYTES * 2**20 + 1)
    if len(data) > MAX_MEGABYTES * 2**20:
        raise _too_large(f"{MAX_MEGABYTES} MB")
    try:
        with Image.open(BytesIO(data), formats=FORMATS) as original:
            if original.width * original.height > MAX_MEGAPIXELS * 10**6:
                raise _too_large(f"{MAX_MEGAPIXELS} megapixels")
            square = _square(original)
    except Image.DecompressionBombError as error:
        raise _too_large(f"{MAX_MEGAPIXELS} megapixels") from error
    except (OSError, SyntaxError, ValueError) as error:  # Pillow reports damage as any of these
        problem = "that is not a JPEG, PNG, GIF or WebP picture, or it is damaged."
        raise InvalidField("picture", problem, code="not_a_picture") from error
    encoded = BytesIO()
    square.save(encoded, "WEBP", quality=85)
    return encoded.getvalue()


def _square(original: Image.Image) -> Image.Image:
    original.draft(None, (2 * SIDE, 2 * SIDE))
    # Converted as it is, 16-bit grey would be clipped to white.
    source = original.point(lambda level: level / 257) if original.mode == "I;16" else original
    square = ImageOps.fit(source.convert("RGBA"), (SIDE, SIDE), Image.Resampling.LANCZOS)
    # Only the orientation is carried over: Pillow rewrites whatever tags it finds, and fails on odd ones.
    square.info.clear()
    square.getexif()[_ORIENTATION] = original.getexif().get(_ORIENTATION, 1)
    return ImageOps.exif_transpose(square)


def _too_large(limit: str) -> InvalidField:
    return InvalidField("picture", f"that file is too large; the limit is {limit}.", code="picture_too_large")
