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

# One source or class file. SQLite's amalgamation, among the largest in use, is 9 MiB.
MAX_FILE_BYTES = 32 * MIB
# All that is unpacked from one archive and the archives in it. A large fat jar unpacks to under 1 GiB.
MAX_UNPACKED_BYTES = 4096 * MIB
MAX_ARCHIVE_MEMBERS = 1_000_000
# An archive inside another is held in memory.
MAX_NESTED_ARCHIVE_BYTES = 1024 * MIB
# A jar in a war in an ear in a tarball.
MAX_ARCHIVE_DEPTH = 4

# Lambdas deeper than this are read on their own, without the values that they capture.
MAX_LAMBDA_DEPTH = 20
# The end of a chain of calls on a logger is what says its level.
MAX_CALL_PATH = 300
