"""A citizen's face, drawn from its six traits."""

from functools import lru_cache

from django.utils.safestring import SafeString, mark_safe

from citizens.personality import Traits


@lru_cache(maxsize=4096)
def portrait(traits: Traits) -> SafeString:
    """Agreeableness rounds the head and lifts the mouth; extraversion widens both; openness opens the eyes;
    emotionality raises the brows; low honesty narrows one eye; conscientiousness straightens the antenna.
    """
    h, e, x, a, c, o = traits
    width, height = 15 + 10 * x, 23 - 5 * x
    top, corner = 33 - height, 1 + a * a * min(width, height) / 2.1
    eye, apart, level = 1.1 + 1.9 * o * o, width * 0.22, top + height * 0.42
    brow, tilt = level - eye - 1.6, 2.6 * (e - 0.5) + 1.6 * (a - 0.6)
    mouth, lips, smile = 1.5 + 4.5 * x, top + height * 0.74, 7 * (a - 0.45)
    lean, wink = 11 * (1 - c), min(1.0, 0.15 + h * 1.25)
    return mark_safe(  # only numbers go in
        '<svg viewBox="3.5 3.5 33 33" aria-hidden="true"><g class="head">'
        f'<rect x="{20 - width / 2:.1f}" y="{top:.1f}" '
        f'width="{width:.1f}" height="{height:.1f}" rx="{corner:.1f}"/>'
        f'<path d="M20 {top:.1f}q0 -4 {lean:.1f} -4.5" fill="none"/>'
        f'<circle cx="{20 + lean:.1f}" cy="{top - 4.5:.1f}" r="{0.4 + 1.1 * o:.1f}"/></g><g class="eyes">'
        f'<circle cx="{20 - apart:.1f}" cy="{level:.1f}" r="{eye:.1f}"/>'
        f'<ellipse cx="{20 + apart:.1f}" cy="{level:.1f}" rx="{eye:.1f}" ry="{eye * wink:.1f}"/></g>'
        f'<path class="lines" d="M{18 - apart:.1f} {brow + tilt / 2:.1f}l4 {-tilt:.1f}'
        f"M{22 + apart:.1f} {brow + tilt / 2:.1f}l-4 {-tilt:.1f}"
        f"M{20 - mouth:.1f} {lips:.1f}"
        f'q{mouth:.1f} {smile:.1f} {2 * mouth:.1f} {-3 * max(0, 0.6 - h):.1f}"/></svg>'
    )
