"""Fetch one small file over https. The limits hold for the whole exchange, redirects included."""

import base64
import http.client
import ipaddress
import queue
import threading
import urllib.request
from typing import Any
from urllib.error import URLError
from urllib.parse import quote, unquote, urljoin, urlsplit

from ecc_git.records.kind import MEBIBYTE

MAX_BYTES = 2 * MEBIBYTE
MAX_SECONDS = 15.0
_MOST_REDIRECTS = 5


class Refused(Exception):
    """The download failed. The message never holds the URL, which may contain a secret."""


class _KeepEveryResponse(urllib.request.HTTPErrorProcessor):
    """Return redirects and errors unhandled, so that each hop is checked and no body is read."""

    def http_response(self, request: urllib.request.Request, response: Any) -> Any:
        return response

    https_response = http_response


def check(url: str, previous: str | None = None) -> None:
    """Raise Refused unless the URL may be fetched. `previous` is the URL that redirected to it."""
    local = _is_loopback(url)
    if urlsplit(url).scheme not in (("https", "http") if local else ("https",)):
        what = "the URL redirects away from https" if previous else "http is fetched from this machine only"
        raise Refused(f"{what}; use an https URL")
    if local and previous and not _is_loopback(previous):
        raise Refused("the URL redirects to this machine; download the file and import that")


def _is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def download(url: str) -> bytes:
    """Fetch a URL in a thread, because a socket timeout limits neither DNS nor a slow server."""
    outcome: queue.SimpleQueue[bytes | Exception] = queue.SimpleQueue()

    def work() -> None:
        try:
            outcome.put(_follow(url))
        except Exception as error:
            outcome.put(error)

    threading.Thread(target=work, daemon=True).start()
    try:
        result = outcome.get(timeout=MAX_SECONDS)
    except queue.Empty:
        raise Refused(f"fetching passes the limit of {MAX_SECONDS:g} s; import a downloaded copy") from None
    if isinstance(result, bytes):
        return result
    if isinstance(result, OSError):
        cause = result.reason if isinstance(result, URLError) else result
        raise Refused(f"the URL cannot be fetched ({cause}); check the URL and the network")
    if isinstance(result, ValueError | http.client.HTTPException):
        raise Refused("the URL or the server's answer is malformed; check the URL")
    raise result


def _follow(url: str) -> bytes:
    previous = None
    for _ in range(_MOST_REDIRECTS + 1):
        check(url, previous)
        proxies = urllib.request.ProxyHandler({} if _is_loopback(url) else None)
        opener = urllib.request.build_opener(_KeepEveryResponse, proxies)
        with opener.open(_request(url), timeout=2 * MAX_SECONDS) as answer:
            if answer.status == 200:
                return _content(answer)
            if not (300 <= answer.status < 400 and answer.headers["Location"]):
                raise Refused(f"the server answers {answer.status}; check the URL")
            previous, url = url, urljoin(url, answer.headers["Location"])
    raise Refused(f"the URL redirects more than {_MOST_REDIRECTS} times; give the final URL")


def _request(url: str) -> urllib.request.Request:
    parts = urlsplit(url)
    login, _, host = parts.netloc.rpartition("@")
    path, query = (quote(part, safe="%/:=&?~+!$,;'@()*[]") for part in (parts.path, parts.query))
    request = urllib.request.Request(parts._replace(netloc=host, path=path, query=query).geturl())
    request.add_header("User-Agent", "ecc-git")
    if login:
        request.add_header("Authorization", f"Basic {base64.b64encode(unquote(login).encode()).decode()}")
    return request


def _content(response: http.client.HTTPResponse) -> bytes:
    data = response.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise Refused(f"the file passes the limit of {MAX_BYTES // MEBIBYTE} MiB; import a downloaded copy")
    if response.length:
        raise Refused("the answer was cut short; try again")
    if data.lstrip()[:14].lower().startswith((b"<!doctype html", b"<html")):
        raise Refused("this is a web page; give the URL of the raw file")
    return data
