"""`python -m tests.fenced COMMAND…`: Wunderland, unable to start a program or reach anything but its model.

For tests that send it made-up addresses and commands.
"""

import os
import sys
from urllib.parse import urlsplit

from wunderland_site.cli import main

MODEL = urlsplit(os.environ["WUNDERLAND_LLM_BASE_URL"])


def refuse(event, arguments):
    if (
        event in ("subprocess.Popen", "os.posix_spawn", "os.exec", "socket.sendto", "socket.gethostbyname")
        or (event == "socket.getaddrinfo" and arguments[0] not in (MODEL.hostname, MODEL.hostname.encode()))
        or (event == "socket.connect" and arguments[1] != (MODEL.hostname, MODEL.port))
    ):
        raise ConnectionRefusedError(f"{event} is fenced off")


if __name__ == "__main__":
    sys.addaudithook(refuse)
    main()
