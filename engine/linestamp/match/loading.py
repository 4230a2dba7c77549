"""Make the matcher and readers that the settings describe."""

from linestamp.match.matcher import Matcher
from linestamp.match.reader import Reader
from linestamp.settings import Settings
from linestamp_symbols.library import load_all


def load_matcher(settings: Settings, *, names_only: bool = False) -> Matcher:
    library = load_all(settings.library)
    return Matcher(library.statements, library.version, names_only=names_only)


def load_reader(settings: Settings) -> Reader:
    """Each thread needs its own."""
    return Reader(settings.message_keys, settings.service_keys, settings.stamp_field)
