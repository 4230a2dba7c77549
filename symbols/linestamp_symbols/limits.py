"""Every limit on libraries and on what they are built from."""

MIB = 1 << 20

# A library, unpacked. A statement takes about 300 bytes, so this is room for well over a million.
MAX_LIBRARY_BYTES = 512 * MIB

# A label rides on every Prometheus series of its pattern, and must fit a terminal's column.
MAX_LABEL_LENGTH = 64
MAX_LABEL_WORDS = 6

# Pairing two releases compares a changed statement with at most this many others per piece of evidence,
# so that a generated file with thousands of like statements can't make it quadratic.
MAX_RIVALS = 200
