"""Tell from its first bytes that a file is no log, so that it gets a message and not a table of noise."""

import codecs
import re

_SAMPLE_BYTES = 8192
_TO_UTF8 = "convert it first: iconv -f {} -t UTF-8 FILE | linestamp ..."
_SIGNATURES = {
    codecs.BOM_UTF32_LE: f"is in UTF-32; {_TO_UTF8.format('UTF-32')}",
    codecs.BOM_UTF16_LE: f"is in UTF-16; {_TO_UTF8.format('UTF-16')}",
    codecs.BOM_UTF16_BE: f"is in UTF-16; {_TO_UTF8.format('UTF-16')}",
    b"PK\x03\x04": "is a zip archive (or an office document), not a log; unpack it and name the folder",
    b"%PDF-": "is a PDF, not a log",
    b"LPKSHHRH": "is a binary systemd journal; pipe it in: journalctl --file FILE | linestamp ...",
    b"ElfFile\0": "is a binary Windows event log; export it as text",
}
_CONTROL = re.compile(rb"[\x00-\x06\x0e-\x1a\x1c-\x1f]")
_CRASH_HOLE = re.compile(rb"(?<=\n)\0+")
_JSON_ARRAY = re.compile(rb'\s*\[\s*\{\s*"')
_INDENTED_JSON = re.compile(rb"\s*\{\r?\n(?:(?:[ \t].*|[{}],?\r?|\r?)\n)+.*\Z")
_MARKUP = re.compile(rb"\s*<(?:!doctype html|html)", re.IGNORECASE)


def why_not_a_log(start: bytes) -> str | None:
    """What follows the file's name in the message, or None for a log."""
    sample = start[:_SAMPLE_BYTES].removeprefix(codecs.BOM_UTF8)
    for signature, reason in _SIGNATURES.items():
        if sample.startswith(signature):
            return reason
    if sample[257:262] == b"ustar":
        return "is a tar archive, not a log; unpack it and name the folder"
    if len(sample) >= 4 and sample[1::2].count(0) > len(sample) * 0.4 and not sample[::2].count(0):
        return f"looks like UTF-16; {_TO_UTF8.format('UTF-16LE')} (or UTF-16BE)"
    text = _CRASH_HOLE.sub(b"", sample)
    if len(_CONTROL.findall(text)) > max(4, len(text) * 0.05):
        return "holds binary data, not log text"
    if _JSON_ARRAY.match(sample):
        return "is a JSON array, not one event a line; pipe it in: jq -c '.[]' FILE | linestamp ..."
    if _INDENTED_JSON.match(sample):
        return "is indented JSON, not one event a line; pipe it in: jq -c . FILE | linestamp ..."
    if _MARKUP.match(sample):
        return "is an HTML page, not a log"
    if sample.count(b"\r") > 1 and b"\n" not in start:
        return "ends its lines with CR alone; pipe it in: tr '\\r' '\\n' < FILE | linestamp ..."
    return None
