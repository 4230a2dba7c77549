"""The server's side of a connection, without the socket.

Each receiver takes the bytes not yet consumed and gives at most one frame. After any call, even one
that raises, the caller sends `reply` if there is one. After a call that returns, it drops `consumed` bytes.
"""

from linestamp.wire.errors import AuthError, WireError
from linestamp.wire.frame import Frame, Signal
from linestamp.wire.frames import FrameReader
from linestamp.wire.handshake import ServerHandshake
from linestamp.wire.lines import LineReader
from linestamp.wire.values import read_control

# The head of a two-element array, at each width. No text starts like that.
BARE_ENTRY_HEADS = (b"\x92", b"\xdc\x00", b"\xdd\x00")
# What a line gains as an entry: its time, its key and their heads.
LINE_WRAPPING_BYTES = 32


class ForwardReceiver:
    def __init__(self, reader: FrameReader, handshake: ServerHandshake | None = None) -> None:
        self.reader = reader
        self.handshake = handshake
        self.consumed = 0
        self.reply = handshake.helo() if handshake else b""
        self.cut_lines = 0

    @property
    def greeting(self) -> bool:
        return self.handshake is not None

    def next_frame(self, view: memoryview, ended: bool) -> Frame | Signal | None:
        self.consumed = 0
        if self.handshake:
            self.greet(self.handshake, view)
        frame = None
        if not self.handshake:
            frame = self.reader.next_frame(view[self.consumed :])
            self.consumed += self.reader.consumed
        if ended and frame is None and self.consumed < len(view):
            raise WireError("the connection ended in the middle of a frame")
        return frame

    def greet(self, handshake: ServerHandshake, view: memoryview) -> None:
        try:
            ping = read_control(view)
        except WireError:
            ping = None, 0  # most likely a frame, which `pong` refuses in better words
        if ping:
            try:
                self.reply = handshake.pong(ping[0])
            except AuthError as error:
                self.reply = handshake.refusal(error)
                raise
            self.consumed, self.handshake = ping[1], None


class LinesReceiver:
    """Text or JSON lines; or bare entries, which Fluent Bit's tcp output sends by default."""

    greeting = False

    def __init__(self, reader: FrameReader, tag: bytes, max_event: int) -> None:
        self.entries = ForwardReceiver(reader)
        self.lines = LineReader(max(1, max_event - LINE_WRAPPING_BYTES))
        self.tag = tag
        self.binary: bool | None = None
        self.consumed = 0
        self.reply = b""

    @property
    def cut_lines(self) -> int:
        return self.lines.cut_lines

    def next_frame(self, view: memoryview, ended: bool) -> Frame | Signal | None:
        if self.binary is None:
            if len(view) < 2 and not ended and bytes(view) != b"\n":
                return None
            self.binary = bytes(view[:2]).startswith(BARE_ENTRY_HEADS)
        if self.binary:
            frame = self.entries.next_frame(view, ended)
            self.consumed = self.entries.consumed
            return frame
        self.consumed = len(view)
        entries, count = self.lines.feed(view)
        if ended and not count:
            entries, count = self.lines.finish()
        return Frame(self.tag, entries, b"", True) if count else None


Receiver = ForwardReceiver | LinesReceiver
