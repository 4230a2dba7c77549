"""Pairs the logging calls of two releases, one to one, and leaves a call alone when in doubt.

The surest pairs go first, and what they show (this class became that one) is evidence for the rest.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from linestamp_symbols import limits
from linestamp_symbols.identity import literal_text
from linestamp_symbols.labels import short_scope
from linestamp_symbols.lineage import context, similarity
from linestamp_symbols.model import Level, Site

# A second candidate with other words that scores within this of the best makes both doubtful.
_DOUBT = 0.04
_CLEARLY = 0.15
_ROUNDS = 3


class _Call:
    def __init__(self, index: int, site: Site) -> None:
        self.index = index
        self.site = site
        self.text = literal_text(site.wordings)
        self.place = (site.scope, site.function)
        self.partner: _Call | None = None
        self.among_twins: tuple[int, int] | None = None
        """Its rank and their number, if its function has others with its text."""

    @cached_property
    def words(self) -> frozenset[str]:
        return similarity.words_of(self.text)

    @cached_property
    def neighbours(self) -> context.Neighbours:
        return context.neighbours(self.site.context)


class _Offer(NamedTuple):
    score: float
    text: float
    old: _Call
    new: _Call


def pair_unchanged(old: Sequence[Site], new: Sequence[Site]) -> dict[int, int]:
    """The index in `old` for each index in `new` that has the same scope, function and text."""
    before, after = _calls(old), _calls(new)
    earlier = _grouped(before, lambda call: (call.place, call.text))
    for key, twins in _grouped(after, lambda call: (call.place, call.text)).items():
        _pair_twins(earlier.get(key, []), twins)
    return _pairs(after)


def pair_changed(old: Sequence[Site], new: Sequence[Site], known: dict[int, int]) -> dict[int, int]:
    """`known`, and the calls among the rest that were reworded or moved."""
    before, after = _calls(old), _calls(new)
    for new_index, old_index in known.items():
        _join(before[old_index], after[new_index])
    gone, come = ([call for call in calls if not call.partner] for calls in (before, after))
    for calls in (gone, come):
        for twins in _grouped(calls, lambda call: (call.place, call.text)).values():
            for rank, call in enumerate(twins if len(twins) > 1 else ()):
                call.among_twins = rank, len(twins)
    for _ in range(_ROUNDS):
        is_open = not (all(call.partner for call in gone) or all(call.partner for call in come))
        if not (is_open and _take_best(list(_Evidence(before, after).offers(gone, come)))):
            break
    return _pairs(after)


def _pair_twins(old: list[_Call], new: list[_Call]) -> None:
    """Equal texts in one function, of which some may be new or gone: the code around them decides."""
    if len(old) == len(new) and all(a.site.context == b.site.context for a, b in zip(old, new, strict=True)):
        pairs = list(zip(old, new, strict=True))
    elif len(old) * len(new) > limits.MAX_RIVALS**2:
        alike = _grouped(reversed(old), lambda call: call.site.context)
        pairs = [(alike[b.site.context].pop(), b) for b in new if alike.get(b.site.context)]
        taken = {call for pair in pairs for call in pair}
        pairs += zip((a for a in old if a not in taken), (b for b in new if b not in taken), strict=False)
    else:
        same_rank = 0.25 if len(old) == len(new) else 0.001
        scores = {
            (a, b): 2 * context.nearness(a.site.context, b.site.context)
            + 0.5 * context.overlap(a.neighbours, b.neighbours)
            + 0.2 * (a.site.level == b.site.level)
            + 0.5 * (a.site.file == b.site.file)
            + same_rank * (old_rank == new_rank)
            for old_rank, a in enumerate(old)
            for new_rank, b in enumerate(new)
        }
        pairs = sorted(scores, key=lambda pair: -scores[pair])
    for a, b in pairs:
        if a.partner is None and b.partner is None:
            _join(a, b)


class _Evidence:
    """What the pairs so far say about the calls that changed."""

    def __init__(self, old: list[_Call], new: list[_Call]) -> None:
        self._old_texts = Counter(call.text for call in old)
        self._new_texts = Counter(call.text for call in new)
        self._old_places = {call.place for call in old}
        self._new_places = {call.place for call in new}
        self._place_moves = {(call.place, call.partner.place) for call in old if call.partner}
        self._scopes: defaultdict[str, set[str]] = defaultdict(set)
        for (old_scope, _), (new_scope, _) in self._place_moves:
            self._scopes[old_scope].add(new_scope)
        old_scopes, new_scopes = (
            {scope for scope, _ in each} for each in (self._old_places, self._new_places)
        )
        arrived = _grouped(new_scopes - old_scopes, short_scope)
        for scope in old_scopes:
            self._scopes[scope].add(scope)
            if scope not in new_scopes:
                self._scopes[scope].update(arrived.get(short_scope(scope), ()))

    def offers(self, gone: list[_Call], come: list[_Call]) -> Iterator[_Offer]:
        by_scope = _grouped(come, lambda call: call.site.scope)
        by_place = _grouped(come, lambda call: call.place)
        by_text = _grouped(come, lambda call: call.text)
        by_place_and_text = _grouped(come, lambda call: (call.place, call.text))
        by_word: defaultdict[str, list[_Call]] = defaultdict(list)
        for call in come:
            for word in call.words:
                by_word[word].append(call)
        for old in gone:
            near, far = [by_text.get(old.text, [])], []
            for scope in self._scopes[old.site.scope]:
                place = (scope, old.site.function)
                near += by_place.get(place, []), by_place_and_text.get((place, old.text), [])
                far.append(by_scope.get(scope, []))
            nearby = _members(near)
            offers = self._offers_to(old, nearby)
            # When a whole package moves, each text finds itself, and the wider search would be wasted.
            if not any(each.new.text == old.text and each.new.partner in (None, old) for each in offers):
                rarest = sorted((len(by_word[word]), word) for word in old.words if word in by_word)[:2]
                far += [by_word[word] for _, word in rarest]
                offers += self._offers_to(old, _members(far) - nearby)
            yield from offers

    def _offers_to(self, old: _Call, candidates: set[_Call]) -> list[_Offer]:
        undecided = (new for new in candidates if not (old.partner and new.partner) or old.partner is new)
        return [offer for new in undecided if (offer := self._offer(old, new))]

    def _offer(self, old: _Call, new: _Call) -> _Offer | None:
        same_text = old.text == new.text
        text = 1.0 if same_text else similarity.similarity(old.words, new.words)
        if not text and old.place != new.place:
            return None
        if not same_text and _became_an_error(old.site.level, new.site.level) and text < 0.8:
            return None
        code = context.overlap(old.neighbours, new.neighbours)
        same_scope = new.site.scope in self._scopes[old.site.scope] or old.site.file == new.site.file
        same_function = old.site.function == new.site.function
        same_place = (same_scope and same_function) or (old.place, new.place) in self._place_moves
        if not self._is_enough(old, new, text, code, same_scope, same_place):
            return None
        place = 0.3 * same_place + 0.1 * same_scope + 0.1 * same_function
        place += 0.2 * (old.among_twins is not None and old.among_twins == new.among_twins)
        score = text + 0.2 * same_text + 0.7 * code + place + 0.05 * (old.site.level == new.site.level)
        return _Offer(score, text, old, new)

    def _is_enough(
        self, old: _Call, new: _Call, text: float, code: float, same_scope: bool, same_place: bool
    ) -> bool:
        """The less the place agrees, the more the text or the code around it must."""
        says = min(similarity.weight(old.words), similarity.weight(new.words))
        only_one = old.text == new.text and self._old_texts[old.text] == self._new_texts[new.text] == 1
        if same_place:
            vague = similarity.is_vague(old.words) and similarity.is_vague(new.words)
            return (
                text >= 0.7
                or (text >= 0.5 and code >= 0.15)
                or (text >= 0.35 and code >= 0.4)
                or (vague and code >= 0.3 and old.site.level == new.site.level)
            )
        if same_scope:
            renamed = old.place not in self._new_places and new.place not in self._old_places
            return (
                only_one
                or (text >= 0.85 and (says >= 2 or code >= 0.3))
                or (text >= 0.7 and says >= 1.5 and renamed)
                or (text >= 0.5 and code >= 0.4)
            )
        return (
            (only_one and says >= 2.5)
            or (text >= 0.85 and says >= 2 and (old.site.function == new.site.function or code >= 0.2))
            or (text >= 0.7 and says >= 1 and code >= 0.5)
        )


def _became_an_error(old: Level, new: Level) -> bool:
    """Such a statement would bring the drop rule of a routine message onto a failure."""
    return Level.UNKNOWN < old <= Level.INFO and new >= Level.ERROR


def _take_best(offers: list[_Offer]) -> bool:
    offers.sort(key=lambda offer: (-offer.score, offer.old.index, offer.new.index))
    for_old, for_new = _grouped(offers, lambda offer: offer.old), _grouped(offers, lambda offer: offer.new)

    def is_doubtful(offer: _Offer) -> bool:
        """Another candidate is as good, or a clearly better one went elsewhere, as when two calls merge."""
        rivals = [(each, each.new, offer.new) for each in for_old[offer.old]]
        rivals += [(each, each.old, offer.old) for each in for_new[offer.new]]
        return any(
            rival.score > offer.score - _DOUBT
            and call.words != chosen.words
            and (call.partner is None or rival.text > offer.text + _CLEARLY)
            for rival, call, chosen in rivals
        )

    joined = False
    for offer in offers:
        if not (offer.old.partner or offer.new.partner or is_doubtful(offer)):
            _join(offer.old, offer.new)
            joined = True
    return joined


def _members(groups: list[list[_Call]]) -> set[_Call]:
    return {call for group in groups if len(group) <= limits.MAX_RIVALS for call in group}


def _calls(sites: Sequence[Site]) -> list[_Call]:
    return [_Call(index, site) for index, site in enumerate(sites)]


def _join(old: _Call, new: _Call) -> None:
    old.partner, new.partner = new, old


def _pairs(new: list[_Call]) -> dict[int, int]:
    return {call.index: call.partner.index for call in new if call.partner}


def _grouped[Item](items: Iterable[Item], key: Callable[[Item], Hashable]) -> dict[Hashable, list[Item]]:
    groups: dict[Hashable, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
