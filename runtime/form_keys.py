"""Built into every template, Django's admin included, so that no form lacks the key of `runtime.once`."""

import secrets

from django import template
from django.template.defaulttags import CsrfTokenNode
from django.utils.html import format_html

from .once import KEY

register = template.Library()


@register.simple_tag(takes_context=True)
def csrf_token(context: template.Context) -> str:
    token, key = CsrfTokenNode().render(context), secrets.token_urlsafe(16)
    return format_html('{}<input type="hidden" name="{}" value="{}">', token, KEY, key)
