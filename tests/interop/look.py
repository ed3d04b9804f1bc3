"""Joins a server on aioquic, a QUIC stack that shares no code with ours, going by docs/protocol.md alone.

    look.py HOST:PORT FINGERPRINT

It plays once as a native client and once over WebTransport: it joins, walks, reads frames, and is closed for flooding.
"""

import asyncio
import hashlib
import io
import ssl
import sys

from aioquic.asyncio import QuicConnectionProtocol, connect
from aioquic.h3.connection import H3Connection
from aioquic.h3.events import HeadersReceived
from aioquic.quic.configuration import QuicConfiguration
from aioquic.quic.events import StreamDataReceived
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

PREAMBLE = b"coldflame\x01\x00"
CHALLENGE, WELCOME, GOODBYE = 1, 2, 3
JOIN, ACT, PING = 1, 2, 4
ENTER_GROUP = 5
FRAMES = 10


def sized(content):
    assert len(content) < 251
    return bytes([len(content)]) + content


def uint(source):
    first = source.read(1)[0]
    return first if first < 251 else int.from_bytes(source.read(2 << first - 251), "little")


async def next_uint(stream):
    first = await stream.readexactly(1)
    rest = await stream.readexactly(0 if first[0] < 251 else 2 << first[0] - 251)
    return uint(io.BytesIO(first + rest))


async def next_sized(stream):
    return await stream.readexactly(await next_uint(stream))


async def next_groups(view):
    """Gives the kinds of group in the next frame."""
    whole, more = b"", True
    while more:
        length, more = divmod(await next_uint(view), 2)
        whole += await view.readexactly(length)
    frame, kinds = io.BytesIO(whole), set()
    uint(frame), uint(frame)
    while kind := frame.read(1):
        kinds.add(kind[0])
        frame.read(uint(frame))
    return kinds


class Client(QuicConnectionProtocol):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        is_web = self._quic.configuration.alpn_protocols == ["h3"]
        self.http = H3Connection(self._quic, enable_webtransport=True) if is_web else None
        self.answered = asyncio.Event()
        # On WebTransport, the server's first stream has its settings.
        self.control_id, self.view_id = None, 7 if is_web else 3
        self.control, self.view = asyncio.StreamReader(), asyncio.StreamReader()

    def quic_event_received(self, event):
        if isinstance(event, StreamDataReceived) and event.stream_id in (self.control_id, self.view_id):
            (self.view if event.stream_id == self.view_id else self.control).feed_data(event.data)
        elif self.http and any(isinstance(each, HeadersReceived) for each in self.http.handle_event(event)):
            self.answered.set()

    def write(self, content):
        self._quic.send_stream_data(self.control_id, content)
        self.transmit()

    async def open_session(self):
        request = {"method": "CONNECT", "protocol": "webtransport", "scheme": "https", "authority": "game", "path": "/"}
        self.http.send_headers(0, [(f":{name}".encode(), value.encode()) for name, value in request.items()])
        self.transmit()
        await self.answered.wait()
        return self.http.create_webtransport_stream(0)

    async def play(self, name, fingerprint):
        certificate = self._quic.tls._peer_certificate
        if self.http:
            binding = hashlib.sha256(certificate.public_bytes(Encoding.DER)).digest()
            self.control_id = await self.open_session()
        else:
            public_key = certificate.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
            binding, self.control_id = hashlib.sha256(public_key).digest(), 0
            assert binding.hex() == fingerprint

        self.write(PREAMBLE)
        assert await self.control.readexactly(len(PREAMBLE)) == PREAMBLE
        challenge = await next_sized(self.control)
        assert challenge[0] == CHALLENGE
        key = Ed25519PrivateKey.generate()
        proof = key.public_key().public_bytes_raw() + key.sign(b"coldflame join\0" + binding + challenge[1:] + name)
        self.write(sized(bytes([JOIN]) + sized(name) + sized(b"") + sized(b"") + proof))
        assert (await next_sized(self.control))[0] == WELCOME

        if self.http:
            assert await self.view.readexactly(3) == b"\x40\x54\x00"
        epoch = uint(io.BytesIO(await next_sized(self.view)))
        assert ENTER_GROUP in await next_groups(self.view)
        self.write(sized(bytes([ACT, epoch, 1, 1, 64])))
        later = [await next_groups(self.view) for _ in range(FRAMES)]
        assert any(later), "the walk has changed nothing"

        self.write(sized(bytes([PING, 0])) * 2000)
        while (message := await next_sized(self.control))[0] != GOODBYE:
            pass
        assert b"messages a second" in message
        await self.wait_closed()


async def main(address, fingerprint):
    host, port = address.rsplit(":", 1)
    for protocol in ("coldflame", "h3"):
        settings = QuicConfiguration(alpn_protocols=[protocol], verify_mode=ssl.CERT_NONE, max_datagram_frame_size=1200)
        async with connect(host, int(port), configuration=settings, create_protocol=Client) as client:
            await client.play(protocol.encode(), fingerprint)
        print("played over", protocol)


asyncio.run(asyncio.wait_for(main(*sys.argv[1:]), 60))
