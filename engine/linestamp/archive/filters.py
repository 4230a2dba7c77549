"""A query's JavaScript filters. The interpreter has no files, network or host functions."""

from collections.abc import Sequence

import msgspec
import quickjs

from linestamp import limits
from linestamp.errors import LinestampError
from linestamp.units import size_text

# What it needs of the built-ins is taken first, so that a filter which replaces them can't bend the verdicts.
RUNNER = """
(() => {
  const {parse, stringify} = JSON, {assign, create} = Object, {apply} = Reflect, filters = [];
  globalThis.add = source => { filters.push(new Function(`"use strict"; return (${source}\n);`)); };
  globalThis.run = batch => {
    const events = parse(batch);
    let verdicts = "", thrown = "";
    for (let at = 0; at < events.length; at++) {
      const line = events[at][0], event = assign(create(null), events[at][2], line.record);
      event.text = events[at][1] ?? stringify(line.record);
      event.record = line.record;
      event.service = line.service;
      event.severity_level = line.severity;
      event.pattern_hash = event.tenx_hash = line.pattern_hash;
      let verdict = "y";
      try {
        for (let n = 0; n < filters.length && verdict === "y"; n++)
          if (!apply(filters[n], event, [])) verdict = "n";
      } catch (error) {
        verdict = "t";
        if (!thrown) try { thrown = `${error}`; } catch { thrown = "an error"; }
      }
      verdicts += verdict;
    }
    return verdicts + thrown;
  };
})();
"""
THROWN_CHARS = 200


class Filters:
    """Make, use and drop it on one thread."""

    def __init__(self, sources: Sequence[str], threads: int = 1) -> None:
        self.throws = 0
        self.first_throw = ""
        if len(sources) > limits.FILTERS or any(len(source) > limits.FILTER_CHARS for source in sources):
            raise LinestampError(
                f"a query takes {limits.FILTERS} filters of {limits.FILTER_CHARS:,} characters"
            )
        self._context = quickjs.Context()
        self._context.set_memory_limit(limits.FILTER_MEMORY_BYTES)
        # The interpreter counts the CPU time of every thread.
        self._context.set_time_limit(limits.FILTER_SECONDS * threads)
        self._context.eval(RUNNER)
        add, self._run = self._context.get("add"), self._context.get("run")
        for number, source in enumerate(sources, 1):
            try:
                add(source.encode(errors="replace").decode())
            except quickjs.JSException as error:
                problem = str(error).partition("\n")[0]
                raise LinestampError(f"filter {number} is not a JavaScript expression: {problem}") from None

    def keep(self, events: list[tuple[bytes, str | None, dict[str, str]]]) -> bytes:
        """The lines that pass every filter."""
        if not events:
            return b""
        batch = msgspec.json.encode([(msgspec.Raw(line), text, pairs) for line, text, pairs in events])
        try:
            answer: str = self._run(batch.decode(errors="replace"))
        except quickjs.JSException as error:
            problem = str(error).partition("\n")[0]
            if "interrupted" in problem:
                problem = f"it took over {limits.FILTER_SECONDS} s on {len(events):,} events"
            elif "memory" in problem or problem in ("null", ""):
                problem = f"it needed over {size_text(limits.FILTER_MEMORY_BYTES)}"
            raise LinestampError(f"a filter was stopped: {problem}") from None
        verdicts, thrown = answer[: len(events)], answer[len(events) :]
        self.throws += verdicts.count("t")
        self.first_throw = self.first_throw or thrown[:THROWN_CHARS]
        return b"".join(
            event[0] + b"\n" for event, verdict in zip(events, verdicts, strict=True) if verdict == "y"
        )
