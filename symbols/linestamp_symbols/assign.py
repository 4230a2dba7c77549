"""Gives logging calls their hashes: the previous library's where they live on, else new ones."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator

from msgspec.structs import replace

from linestamp_symbols.identity import literal_text, statement_hash
from linestamp_symbols.labels import UniqueLabels, label, short_scope
from linestamp_symbols.library import Library
from linestamp_symbols.lineage.pairing import pair_changed, pair_unchanged
from linestamp_symbols.model import Site, Statement


def make_library(
    sites: Iterable[Site], name: str = "", previous: Library | None = None, *, forget_retired: bool = False
) -> Library:
    """The order of `sites` changes nothing. `forget_retired` drops what `previous` had already retired."""
    ordered = _in_source_order(sites)
    generation = previous.generation + 1 if previous else 0
    previous = previous or Library()
    live = _live_statements(ordered, name, previous, generation)
    kept = [each for each in previous.statements if not (forget_retired and each.retired)]
    statements = (*live, *_retired_statements(kept, live))
    if statements == previous.statements:
        generation = previous.generation
    forgotten = _spent_hashes(previous) - {each.pattern_hash for each in statements}
    return Library(statements, generation, tuple(sorted(forgotten)))


def _in_source_order(sites: Iterable[Site]) -> list[Site]:
    """Copies of one file, as in a build folder, give each call once."""

    def position(site: Site) -> tuple[object, ...]:
        place = (site.scope, site.file, site.line, site.end_line, site.function)
        return (*place, site.wordings, site.level, site.logger, site.language, site.context)

    originals: dict[Site, Site] = {}
    for site in sorted(sites, key=lambda site: (len(site.file), site.file)):
        # A bare name such as `main` may well belong to two programs.
        is_qualified = short_scope(site.scope) != site.scope and not site.file.endswith(site.scope)
        originals.setdefault(replace(site, file=site.file.rpartition("/")[2]) if is_qualified else site, site)
    return sorted(originals.values(), key=position)


def _spent_hashes(library: Library) -> set[str]:
    return {each.pattern_hash for each in library.statements}.union(library.reserved)


def _ancestors(sites: list[Site], previous: Library) -> dict[int, Statement]:
    """The statement that each site used to be. No two sites get ancestors with one hash."""
    live = [each for each in previous.statements if not each.retired]
    live_sites = [each.site for each in live]
    ancestors = {new: live[old] for new, old in pair_unchanged(live_sites, sites).items()}

    # A revert brings back a retired wording, and with it the hash.
    claimed = {each.pattern_hash for each in ancestors.values()}
    retired = [each for each in previous.statements if each.retired and each.pattern_hash not in claimed]
    alone = [index for index in range(len(sites)) if index not in ancestors]
    for new, old in pair_unchanged([each.site for each in retired], [sites[i] for i in alone]).items():
        if retired[old].pattern_hash not in claimed:
            claimed.add(retired[old].pattern_hash)
            ancestors[alone[new]] = retired[old]

    earlier = [*ancestors.values(), *(each for each in live if each.pattern_hash not in claimed)]
    known = {new: old for old, new in enumerate(ancestors)}
    pairs = (
        pair_changed([each.site for each in earlier], sites, known) if len(earlier) > len(known) else known
    )
    return {new: earlier[old] for new, old in pairs.items()}


def _live_statements(sites: list[Site], name: str, previous: Library, generation: int) -> list[Statement]:
    ancestors = _ancestors(sites, previous) if previous.statements else {}
    spent = _spent_hashes(previous)
    labels = UniqueLabels({each.pattern for each in previous.statements})
    ranks: Counter[Hashable] = Counter()

    def new_hash(site: Site) -> str:
        twins = (site.scope, site.function, literal_text(site.wordings))
        while (pattern_hash := statement_hash(name, site, ranks[twins])) in spent:
            ranks[twins] += 1
        spent.add(pattern_hash)
        ranks[twins] += 1
        return pattern_hash

    statements = []
    for index, site in enumerate(sites):
        wanted = label(name, site)
        if ancestor := ancestors.get(index):
            still_fits = wanted in (label(ancestor.name, ancestor.site), ancestor.pattern)
            pattern = ancestor.pattern if still_fits and not ancestor.retired else labels.claim(wanted)
            statements.append(Statement(ancestor.pattern_hash, pattern, site, name, ancestor.born))
        else:
            statements.append(Statement(new_hash(site), labels.claim(wanted), site, name, generation))
    return statements


def _retired_statements(previous: list[Statement], live: list[Statement]) -> Iterator[Statement]:
    """Whatever an older pod may print that the live statements would not match, or not as well."""
    labels = {each.pattern_hash: each.pattern for each in live}
    seen = set(map(_as_printed, live))
    for statement in previous:
        if (printed := _as_printed(statement)) not in seen:
            seen.add(printed)
            pattern = labels.setdefault(statement.pattern_hash, statement.pattern)
            yield replace(statement, pattern=pattern, retired=True)


def _as_printed(statement: Statement) -> Hashable:
    site = statement.site
    return (
        statement.pattern_hash,
        frozenset(site.wordings),
        site.scope,
        site.function,
        site.logger,
        site.level,
    )
