"""Stand-ins for `json` and `re`, whose import would cost a tool event most of an interpreter start-up.

Each loads the real module on first use. Plain `loads` and `dumps` go straight to the C code under `json`,
and leave to `json` whatever that refuses, so results and errors are the same.
`JsonObject` names parsed JSON without importing `typing`, which is as slow.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    import json
    import re
    from typing import Any

    JsonObject = dict[str, Any]
else:
    JsonObject = dict

    class _Module:
        def __init__(self, name):
            self._name = name

        def __getattr__(self, member):
            setattr(self, member, value := getattr(__import__(self._name), member))
            return value

    class _Decoding:
        strict, object_hook, object_pairs_hook = True, None, None
        parse_int, parse_float, parse_constant = int, float, float

    class _Json(_Module):
        def loads(self, data):
            try:
                from _json import make_scanner

                text = (data if isinstance(data, str) else data.decode()).strip(" \t\r\n")
                value, end = make_scanner(_Decoding)(text, 0)
                if end == len(text):
                    return value
            except Exception:
                pass
            return __import__("json").loads(data)

        def dumps(self, value, *, ensure_ascii=True, **options):
            try:
                from _json import encode_basestring, encode_basestring_ascii, make_encoder

                if not options:
                    quote = encode_basestring_ascii if ensure_ascii else encode_basestring
                    encode = make_encoder({}, None, quote, None, ": ", ", ", False, False, True)
                    return "".join(encode(value, 0))
            except Exception:
                pass
            return __import__("json").dumps(value, ensure_ascii=ensure_ascii, **options)

    json, re = _Json("json"), _Module("re")

__all__ = ["JsonObject", "json", "re"]
