"""A shared Google Sheet, downloaded as an .xlsx file."""

import re
import time
from http.client import HTTPException, HTTPResponse
from urllib import request
from urllib.error import HTTPError

from playbench.core.errors import InputError
from playbench.sheets.limits import MEGABYTE, check_file_size
from playbench.sheets.spreadsheet import is_spreadsheet

TIMEOUT_SECONDS = 30

# One slash is enough after the scheme, because a link that has been through pathlib has only one.
_LINK = re.compile(
    r"(?P<scheme>https?):/+(?P<host>[^/?#\s]+)(?:/a/[^/]+)?/spreadsheets(?:/u/[0-9]+)?"
    r"/d/(?P<published>e/)?(?P<id>[\w-]+)",
    re.IGNORECASE | re.ASCII,
)


def download(link: str) -> tuple[bytes, str]:
    """The workbook's bytes, and a short name for it in messages."""
    parts = _LINK.match(link)
    if not parts:
        raise InputError(
            f"{link} is not a Google Sheet's link, which has /spreadsheets/d/ in it. "
            "Copy the link from the sheet's Share button, or download the file."
        )
    export = "e/{id}/pub?output=xlsx" if parts["published"] else "{id}/export?format=xlsx"
    address = f"{{scheme}}://{{host}}/spreadsheets/d/{export}".format_map(parts.groupdict())
    try:
        with _web_only_opener().open(address, timeout=TIMEOUT_SECONDS) as response:
            data = _read(response, link)
    except HTTPError as error:
        error.close()
        if error.code in (401, 403, 404, 410):
            raise _not_shared(link) from None
        raise _unreachable(link, f"HTTP {error.code}") from None
    except (OSError, HTTPException, ValueError) as error:
        raise _unreachable(link, getattr(error, "reason", error)) from None
    if not is_spreadsheet(data):  # a sign-in page
        raise _not_shared(link)
    return data, f"Google Sheet {parts['id'][:12]}"


def _web_only_opener() -> request.OpenerDirector:
    """Unlike urllib's own opener, this one cannot be redirected to ftp."""
    opener = request.OpenerDirector()
    proxies = {scheme: proxy for scheme, proxy in request.getproxies().items() if scheme in ("http", "https")}
    for handler in (
        request.ProxyHandler(proxies),
        request.HTTPHandler(),
        request.HTTPSHandler(),
        request.HTTPRedirectHandler(),
        request.HTTPErrorProcessor(),
        request.HTTPDefaultErrorHandler(),
        request.UnknownHandler(),
    ):
        opener.add_handler(handler)
    return opener


def _read(response: HTTPResponse, link: str) -> bytes:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    data = bytearray()
    while chunk := response.read1(MEGABYTE):
        data += chunk
        check_file_size(len(data), link)
        if time.monotonic() > deadline:
            raise TimeoutError("timed out")
    return bytes(data)


def _not_shared(link: str) -> InputError:
    return InputError(
        f"{link} is not shared, or does not exist. In Google Sheets, press Share and set General access "
        "to 'Anyone with the link'. Or choose File > Download > Microsoft Excel, and use that file."
    )


def _unreachable(link: str, reason: object) -> InputError:
    return InputError(f"{link} could not be downloaded ({reason}). Try again, or download it as an .xlsx file.")
