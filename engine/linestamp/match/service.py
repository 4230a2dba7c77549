"""The service that a tag names, for events that name none themselves."""

import re
from functools import lru_cache

# Kubernetes draws the random parts of a pod's name from an alphabet with no vowels.
_RANDOM = rb"[bcdfghjklmnpqrstvwxz2456789]"
_CONTAINER_FILE = re.compile(rb"_[a-z0-9-]+_([a-z0-9-]+)-[0-9a-f]{64}(?:\.log)?$")
_POD_FILE = re.compile(rb"_[0-9a-f-]{32,36}[./]([a-z0-9-]+)[./]\d+(?:\.log)?$")
_IDS = re.compile(
    rb"(?:^|[._/-])(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{12,})(?![0-9a-z])"
    rb"|-[0-9a-z]{8,10}-%b{5}(?![0-9a-z])|-(?=[a-z]*\d)%b{5}(?![0-9a-z])|-\d+$" % (_RANDOM, _RANDOM)
)
_LONGEST_TAG = 512


@lru_cache(maxsize=4096)
def service_of_tag(tag: bytes) -> bytes:
    """The container's name if the tag is made from a Kubernetes log file, else the tag without its ids."""
    tag = tag[-_LONGEST_TAG:]
    if found := _CONTAINER_FILE.search(tag) or _POD_FILE.search(tag):
        return found[1]
    return _IDS.sub(b"", tag).strip(b"._/-") or b"unknown"
