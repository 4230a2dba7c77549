import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import Raw, msgpack

from linestamp.codec.json_in import from_json
from linestamp.codec.json_out import to_json

INTEGERS = st.integers(-(2**63), 2**64 - 1)
SCALARS = (
    st.none()
    | st.booleans()
    | INTEGERS
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.decimals(-1e6, 1e6, places=3).map(float)
    | st.text(max_size=300)
)
KEYS = st.text(max_size=8)
MARKER_KEYS = st.sampled_from(["$map", "$base64", "$binary", "$msgpack"])


def nested(scalars, keys):
    return st.recursive(scalars, lambda inner: st.lists(inner) | st.dictionaries(keys, inner), max_leaves=40)


@settings(max_examples=300)
@given(nested(SCALARS, KEYS), st.booleans(), st.sampled_from([None, 1]))
def test_both_ways_agree_with_the_libraries(value, ascii_only, indent):
    text = json.dumps(value, ensure_ascii=ascii_only, indent=indent).encode()
    assert repr(msgpack.decode(from_json(text))) == repr(value)
    assert repr(json.loads(to_json(msgpack.encode(value)))) == repr(value)


@settings(max_examples=300)
@given(
    nested(
        SCALARS | st.binary() | st.floats() | st.builds(msgpack.Ext, st.integers(1, 9), st.binary()),
        KEYS | MARKER_KEYS | INTEGERS | st.binary(max_size=3),
    )
)
def test_what_json_lacks_comes_back(value):
    text = to_json(msgpack.encode(value))
    json.loads(text.decode())
    assert msgpack.encode(msgpack.decode(from_json(text, markers=True))) == msgpack.encode(value)


@given(st.binary(max_size=31))
def test_a_str_of_any_bytes_comes_back_as_key_and_value(raw):
    text = bytes([0xA0 | len(raw)]) + raw
    packed = b"\x81" + text + text
    assert from_json(to_json(packed).decode().encode(), markers=True) == packed


def test_invalid_utf8_is_marked():
    assert to_json(b"\xa4caf\xe9") == b'{"$base64":"Y2Fm6Q=="}'


def test_a_users_marker_is_left_alone():
    assert msgpack.decode(from_json(b'{"$base64":"YQ=="}')) == {"$base64": "YQ=="}


def test_any_depth_is_written_and_comes_back():
    packed = b"\x91" * 100_000 + b"\x01"
    assert from_json(to_json(Raw(packed)), markers=True) == packed


@pytest.mark.parametrize("number", ["18446744073709551616", "-9223372036854775809", "1e999", "9" * 70])
def test_a_number_too_big_keeps_its_digits(number):
    assert msgpack.decode(from_json(number.encode())) == number


@pytest.mark.parametrize(
    "text", ["", "{", '{"a"}', '{"a":1,}', "[1,]", "[1 2]", '"a', '"\\x"', "01", "1.", "-", "nul", "[" * 999]
)
def test_malformed_json_is_refused(text):
    with pytest.raises(ValueError):
        from_json(text.encode())


@settings(max_examples=500)
@given(st.binary(max_size=40))
def test_arbitrary_bytes_give_valid_json_or_a_refusal(raw):
    try:
        text = to_json(raw)
    except ValueError:
        with pytest.raises((ValueError, RecursionError)):
            msgpack.decode(raw, type=Raw)
    else:
        json.loads(text.decode())
