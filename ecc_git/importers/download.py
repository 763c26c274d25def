"""Fetching one small file. The limits hold for the whole exchange, redirects included."""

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
from ecc_git.sessions.project import without_credentials

MAX_BYTES = 2 * MEBIBYTE
MAX_SECONDS = 15.0
_MOST_REDIRECTS = 5


class Refused(Exception):
    """Why there is no file. It never holds the URL, which may hold a secret."""


class _EveryAnswer(urllib.request.HTTPErrorProcessor):
    """Hands back redirects and errors as they are, so that each hop is checked and no body is drained."""

    def http_response(self, request: urllib.request.Request, response: Any) -> Any:
        return response

    def https_response(self, request: urllib.request.Request, response: Any) -> Any:
        return response


def public_form(url: str) -> str:
    return without_credentials(url).partition("#")[0]


def check(url: str, previous: str | None = None) -> None:
    """`previous` is the URL that redirects to this one."""
    local = _is_loopback(url)
    if urlsplit(url).scheme not in (("https", "http") if local else ("https",)):
        what = "it redirects away from https" if previous else "plain http is fetched from this machine only"
        raise Refused(f"{what}; use an https URL")
    if local and previous and not _is_loopback(previous):
        raise Refused("it redirects to this machine; download the file and import that")


def _is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def download(url: str) -> bytes:
    """In a thread, since a socket's timeout bounds neither a name lookup nor a server that drips."""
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
        raise Refused(f"it passes the limit of {MAX_SECONDS:g} s; download it and import the file") from None
    if isinstance(result, bytes):
        return result
    if isinstance(result, OSError):
        cause = result.reason if isinstance(result, URLError) else result
        raise Refused(f"it cannot be fetched ({cause}); check the URL and the network")
    if isinstance(result, ValueError | http.client.HTTPException):
        raise Refused("the URL or the server's answer is malformed; check the URL")
    raise result


def _follow(url: str) -> bytes:
    previous = None
    for _ in range(_MOST_REDIRECTS + 1):
        check(url, previous)
        proxies = urllib.request.ProxyHandler({} if _is_loopback(url) else None)
        opener = urllib.request.build_opener(_EveryAnswer, proxies)
        with opener.open(_request(url), timeout=2 * MAX_SECONDS) as answer:
            if answer.status == 200:
                return _content(answer)
            if not (300 <= answer.status < 400 and answer.headers["Location"]):
                raise Refused(f"the server answers {answer.status}; check the URL")
            previous, url = url, urljoin(url, answer.headers["Location"])
    raise Refused(f"it redirects more than {_MOST_REDIRECTS} times; give the final URL")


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
        raise Refused(f"it passes the limit of {MAX_BYTES // MEBIBYTE} MiB; download it and import the file")
    if response.length:
        raise Refused("the answer was cut short; try again")
    if data.lstrip()[:14].lower().startswith((b"<!doctype html", b"<html")):
        raise Refused("this is a web page; give the URL of the raw file")
    return data
