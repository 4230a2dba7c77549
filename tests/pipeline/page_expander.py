"""An expander that follows docs/formats/compaction.md and imports nothing of linestamp."""

import re

ALPHABET = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
NAMES = b"Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec Mon Tue Wed Thu Fri Sat Sun".split()


def expand(message, stamp, templates):
    if not re.match(rb"~[0-9A-Za-z]{11}", message) or message[1:4] != stamp[-3:]:
        return message
    if message[4:12] == b"00000000":
        return message[12:]
    packed, *texts = message[12:].split(b"~")
    bits = iter("".join(f"{ALPHABET.index(char):06b}" for char in packed))

    def read(count):
        return int("".join([next(bits) for _ in range(count)]), 2)

    def hexadecimal(count):
        return b"%0*x" % (count, read(4 * count))

    def decimal():
        count = read(2) + 1
        count += read(4) if count == 4 else 0
        sizes = [min(3, count - start) for start in range(0, count, 3)]
        return b"".join(b"%0*d" % (size, read({3: 10, 2: 7, 1: 4}[size])) for size in sizes)

    slots = {
        b"%%": lambda: b"%",
        b"%s": lambda: texts.pop(0),
        b"%d": decimal,
        b"%x": lambda: hexadecimal(read(6) + 1),
        b"%X": lambda: hexadecimal(read(6) + 1).upper(),
        b"%u": lambda: b"-".join(map(hexadecimal, (8, 4, 4, 4, 12))),
        b"%c": lambda: NAMES[read(5)],
    }
    original = re.sub(rb"%.", lambda slot: slots[slot[0]](), templates[message[1:12]])
    assert not texts and "".join(bits) in "00000"
    return original
