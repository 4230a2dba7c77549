"""Limits of the Forward protocol and the sidecar. Those a user can change are settings."""

# Fluent Bit unpacks 64 levels, counting the entry and an empty container, and drops what is deeper.
RECORD_DEPTH = 62
# Kubernetes tags hold a whole file path, which is some 300 bytes.
TAG_BYTES = 4096
# Chunk ids are 24 or 32 bytes, and Fluent Bit reads an ack of at most 512.
CHUNK_ID_BYTES = 256
# An event costs memory however small it is, so a frame holds at most one for each of this many bytes of
# `max_frame_mb` (a million by default), though never fewer than FRAME_EVENTS.
FRAME_BYTES_PER_EVENT = 64
FRAME_EVENTS = 100_000
# A handshake message or an ack. Fluent Bit's own limit is 1,024.
CONTROL_BYTES = 4096
# An event that has come back this often is in a routing loop. A retry cannot look like that.
LOOP_LAPS = 4
# How many sent frames and tags are remembered for that check.
LOOP_MEMORY = 4096

# A sender may stay silent this long within a handshake or a large frame: at most, and while others wait.
SILENCE_SECONDS = 60.0
CROWDED_SILENCE_SECONDS = 5.0
# Events of a sender that asks for no ack are in memory alone for at most this long.
PROMPT_SECONDS = 1.0
# Pauses between attempts to reach the next hop and the archive: the first, and the longest.
RECONNECT_SECONDS = (0.05, 2.0)
UPLOAD_RETRY_SECONDS = (0.25, 15.0)
# The spool leaves this much of its disk free (at most a tenth), so that uploads and history go on.
DISK_HEADROOM_BYTES = 64 * 1024 * 1024
# The same complaint is logged at most once in this time; the error counter has them all.
COMPLAINT_SECONDS = 10.0
