"""Compaction templates in the archive. They are named by their content, so every writer agrees."""

import asyncio
import re
from collections.abc import Mapping

from linestamp import limits
from linestamp.archive.store import Store

TEMPLATE_ID = re.compile(r"[0-9A-Za-z]+")


def _key(template_id: str) -> str:
    return f"templates/{template_id}.txt"


async def put_templates(store: Store, templates: Mapping[str, str]) -> None:
    """All are durable on return."""
    waiting = list(templates.items())
    for start in range(0, len(waiting), limits.CONCURRENT_REQUESTS):
        some = waiting[start : start + limits.CONCURRENT_REQUESTS]
        puts = (store.put(_key(template_id), text.encode()) for template_id, text in some)
        for outcome in await asyncio.gather(*puts, return_exceptions=True):
            if isinstance(outcome, BaseException):
                raise outcome


async def get_template(store: Store, template_id: str) -> str | None:
    content = await store.get(_key(template_id)) if TEMPLATE_ID.fullmatch(template_id) else None
    return None if content is None else content.decode(errors="replace")
