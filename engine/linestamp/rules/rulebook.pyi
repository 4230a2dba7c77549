from linestamp.rules.model import RuleSet
from linestamp.settings import Settings

class Rulebook:
    @property
    def rule_set(self) -> RuleSet: ...
    def __init__(self, rule_set: RuleSet, settings: Settings) -> None: ...
