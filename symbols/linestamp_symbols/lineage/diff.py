"""What changed between two libraries."""

from collections.abc import Iterator
from enum import StrEnum

from msgspec import Struct

from linestamp_symbols.identity import literal_text
from linestamp_symbols.library import Library
from linestamp_symbols.lineage.pairing import pair_changed, pair_unchanged
from linestamp_symbols.model import Statement


class Verdict(StrEnum):
    ADDED = "added"
    REMOVED = "removed"
    REWORDED = "reworded"
    MOVED = "moved"
    LEVEL_CHANGED = "level_changed"
    UNCHANGED = "unchanged"


class Change(Struct, frozen=True):
    old: Statement | None
    new: Statement | None

    @property
    def verdict(self) -> Verdict:
        """The first that applies. A new line number or file alone is no change."""
        if self.old is None or self.new is None:
            return Verdict.REMOVED if self.old else Verdict.ADDED
        old, new = self.old.site, self.new.site
        if literal_text(old.wordings) != literal_text(new.wordings):
            return Verdict.REWORDED
        if (old.scope, old.function) != (new.scope, new.function):
            return Verdict.MOVED
        return Verdict.UNCHANGED if old.level == new.level else Verdict.LEVEL_CHANGED

    @property
    def lost_hash(self) -> bool:
        """The statement lives on under another hash, as happens in a build without `--previous`."""
        return bool(self.old and self.new and self.old.pattern_hash != self.new.pattern_hash)


def diff(old: Library, new: Library) -> list[Change]:
    """One entry for every live statement of either library, unchanged ones too."""
    before = [each for each in old.statements if not each.retired]
    after = [each for each in new.statements if not each.retired]
    pairs = dict(_pairs(before, after, is_descendant=_descends(old, new)))
    paired = set(pairs.values())
    changes = [Change(before[pairs[i]] if i in pairs else None, each) for i, each in enumerate(after)]
    return changes + [Change(each, None) for index, each in enumerate(before) if index not in paired]


def _descends(old: Library, new: Library) -> bool:
    """A build with `--previous` accounts for every earlier hash, and has already judged what lives on."""
    known = {each.pattern_hash for each in new.statements}.union(new.reserved)
    return new.generation > old.generation and all(each.pattern_hash in known for each in old.statements)


def _pairs(before: list[Statement], after: list[Statement], is_descendant: bool) -> Iterator[tuple[int, int]]:
    by_hash = {each.pattern_hash: index for index, each in enumerate(before)}
    if is_descendant:
        return (
            (i, by_hash[each.pattern_hash]) for i, each in enumerate(after) if each.pattern_hash in by_hash
        )
    old_sites, new_sites = [each.site for each in before], [each.site for each in after]
    pairs = pair_unchanged(old_sites, new_sites)
    taken = set(pairs.values())
    for index, each in enumerate(after):
        same = by_hash.get(each.pattern_hash)
        if same is not None and same not in taken and index not in pairs:
            pairs[index] = same
            taken.add(same)
    return iter(pair_changed(old_sites, new_sites, pairs).items())
