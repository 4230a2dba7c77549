import json

from hypothesis import given
from hypothesis import strategies as st

from linestamp.rules.json_message import JsonMessage

texts = st.text(max_size=40) | st.text('"\\{}[],: x', max_size=8)
values = st.recursive(
    texts | st.integers() | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["log", "a"]), inner),
    max_leaves=6,
)
records = st.dictionaries(st.sampled_from(["log", "msg", "stamp"]) | texts, values, min_size=1)


@given(records, texts, st.booleans(), st.sampled_from([(",", ":"), (" , ", " : ")]))
def test_only_the_best_top_level_message_is_replaced(record, new, ascii_only, separators):
    line = json.dumps(record, ensure_ascii=ascii_only, separators=separators).encode() + b"\r\n"
    message = JsonMessage(["log", "msg"], "stamp")
    message.read(line)
    assert (message.stamp is not None) == ("stamp" in record)
    key = next((key for key in ("log", "msg") if isinstance(record.get(key), str)), None)
    assert message.text == (record[key].encode() if key else None)
    if key:
        replaced = message.replaced(new.encode())
        assert json.loads(replaced) == record | {key: new} and replaced.endswith(b"}\r\n")


@given(records)
def test_a_line_that_is_cut_short_has_no_message(record):
    line, message = json.dumps(record | {"log": "x"}).encode(), JsonMessage(["log"], "stamp")
    for size in range(len(line)):
        message.read(line[:size])
        assert message.text is None
