"""Serves the git repositories in a folder over HTTPS on 127.0.0.1, beside a proxy that leads to it.

Usage: server.py FOLDER. It writes FOLDER/certificate.pem, and prints three ports: its own, the
proxy's, and that of the same server as another host, 127.0.0.2. It logs to FOLDER/requests, and the
credentials that each host gets to FOLDER/credentials.

- Below /private/ it wants one of LOGINS. Below /moved/ and /private/moved/ it redirects to the URL in
  FOLDER/redirect.
- FOLDER/fault names a method of Git by which packs are sent, or is "silence". FOLDER/stalled appears
  when it has begun to stall.
- While FOLDER/proxy-login exists, the proxy wants the USER:PASSWORD in it.
"""

import base64
import gzip
import os
import selectors
import socket
import ssl
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

FOLDER = Path(sys.argv[1])
LOGINS = ["ada:top/secret", "x-access-token:a-token"]
CHALLENGE = 'Basic realm="git"'


def setting(name):
    return (FOLDER / name).read_text() if (FOLDER / name).exists() else ""


def login(header):
    return base64.b64decode((header or "").removeprefix("Basic ")).decode()


def stall():
    (FOLDER / "stalled").touch()
    threading.Event().wait()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        with open(FOLDER / "requests", "a") as log:
            print(self.command, self.path, file=log)

    def answer(self, status, headers=(), body=b"", send=None):
        self.send_response(status)
        for name, value in [*headers, ("Content-Length", len(body))]:
            self.send_header(name, value)
        self.end_headers()
        (send or self.wfile.write)(body)


class Git(Handler):
    def body(self):
        if self.headers["Transfer-Encoding"] == "chunked":
            data = b""
            while size := int(self.rfile.readline(), 16):
                data += self.rfile.read(size + 2)[:-2]
            self.rfile.readline()
        else:
            data = self.rfile.read(int(self.headers["Content-Length"] or 0))
        return gzip.decompress(data) if self.headers["Content-Encoding"] == "gzip" else data

    def half_then_stall(self, body):
        self.wfile.write(body[: len(body) // 2])
        stall()

    def half_then_close(self, body):
        self.wfile.write(body[: len(body) // 2])
        self.close_connection = True

    def garbled(self, body):
        middle = len(body) - 300
        self.wfile.write(body[:middle] + bytes(16) + body[middle + 16 :])

    def slowly(self, body):
        step = len(body) // 40 + 1
        for start in range(0, len(body), step):
            self.wfile.write(body[start : start + step])
            time.sleep(0.15)

    def do_GET(self):
        body = self.body()
        path, _, query = self.path.partition("?")
        given = login(self.headers["Authorization"])
        if given:
            with open(FOLDER / "credentials", "a") as log:
                print(self.server.server_address[0], given, file=log)
        if setting("fault") == "silence":
            stall()
        if path.startswith("/private/") and given not in LOGINS:
            self.answer(401, [("WWW-Authenticate", CHALLENGE)])
            return
        if "/moved/" in path:
            # The challenge tempts a client to take its credentials along.
            location = setting("redirect") + self.path.partition("/moved")[2]
            self.answer(302, [("Location", location)] + [("WWW-Authenticate", CHALLENGE)] * bool(given))
            return
        env = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": FOLDER,
            "GIT_HTTP_EXPORT_ALL": "1",
            "PATH_INFO": path.removeprefix("/private"),
            "QUERY_STRING": query,
            "REQUEST_METHOD": self.command,
            "CONTENT_TYPE": self.headers["Content-Type"] or "",
        }
        done = subprocess.run(["git", "http-backend"], input=body, env=env, capture_output=True)
        head, _, content = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        send = getattr(self, setting("fault"), None) if b"PACK" in content else None
        self.answer(int(headers.pop("Status", "200")[:3]), headers.items(), content, send)

    do_POST = do_GET


class Proxy(Git):
    """It is also the git server without TLS."""

    def do_CONNECT(self):
        """Leads to the git server, whatever is asked for."""
        if login(self.headers["Proxy-Authorization"]) != setting("proxy-login"):
            self.answer(407, [("Proxy-Authenticate", CHALLENGE)])
            return
        self.close_connection = True
        with socket.create_connection(git.server_address) as far:
            self.answer(200)
            ends = selectors.DefaultSelector()
            ends.register(self.connection, selectors.EVENT_READ, far)
            ends.register(far, selectors.EVENT_READ, self.connection)
            while data := (end := ends.select()[0][0]).fileobj.recv(65536):
                end.data.sendall(data)


class Server(ThreadingHTTPServer):
    def handle_error(self, *_):
        """A client that distrusts the certificate hangs up, which is no fault."""
        if not isinstance(sys.exc_info()[1], OSError):
            super().handle_error(*_)


def tls_context():
    certificate, key = FOLDER / "certificate.pem", FOLDER / "key.pem"
    # Mbed TLS 2 compares only names, so the address is given as a name too.
    request = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2"
        " -subj /CN=127.0.0.1"
        " -addext subjectAltName=IP:127.0.0.1,DNS:127.0.0.1,IP:127.0.0.2,DNS:127.0.0.2"
    )
    command = [*request.split(), "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return context


git, other = Server(("127.0.0.1", 0), Git), Server(("127.0.0.2", 0), Git)
tls = tls_context()
for server in git, other:
    server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
proxy = Server(("127.0.0.1", 0), Proxy)
for server in proxy, other:
    threading.Thread(target=server.serve_forever, daemon=True).start()
print(git.server_port, proxy.server_port, other.server_port, flush=True)
git.serve_forever()
