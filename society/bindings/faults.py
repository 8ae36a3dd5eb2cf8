"""Why a message did not arrive, in our own words: a server's or a library's may quote the secret."""

from urllib.parse import urlsplit

from runtime import http

SECONDS = 15
"""For the whole of one try."""

_ADVICE = {
    400: "Check the recipient in the destination.",
    401: "Check the token or password in the destination.",
    403: "Check the token, and that it may write there.",
    404: "Check the destination; it may have been deleted.",
    410: "The destination has been deleted.",
    429: "It asks for fewer messages.",
}


class Undelivered(Exception):
    def __init__(
        self, message: str, *, passing: bool = False, wait: int | None = None, may_have_arrived: bool = False
    ) -> None:
        super().__init__(message)
        self.passing = passing
        """Another try may succeed."""
        self.wait, self.may_have_arrived = wait or 0, may_have_arrived


def private_host(host: str) -> Undelivered:
    return Undelivered(f"{host} is not on the public internet. Only staff can set such a destination.")


def of_reply(reply: http.Reply, advice: str = "") -> Undelivered | None:
    if 200 <= reply.status < 300:
        return None
    advice = "Redirects are not followed." if reply.status < 400 else advice or _ADVICE.get(reply.status, "")
    return Undelivered(
        f"{urlsplit(reply.url).hostname} answered with status {reply.status}. {advice}".strip(),
        passing=reply.status in (408, 429) or reply.status >= 500,
        wait=reply.retry_after,
        may_have_arrived=reply.status >= 500 and reply.status != 503,
    )


def of_error(error: http.FetchError, url: str) -> Undelivered:
    if isinstance(error, http.PrivateAddress):
        return private_host(urlsplit(url).hostname or "")
    return Undelivered(str(error), passing=True, may_have_arrived=not isinstance(error, http.NotSent))
