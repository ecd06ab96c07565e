"""The server: one job, on this computer's own address."""

import signal
import socket
import sys
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Thread

from castwell.app import messages
from castwell.core.files import fence_in
from castwell.methods import METHODS

HOST, USUAL_PORT = "127.0.0.1", 8750
STATIC = Path(__file__).with_name("static")


def listen(port: int | None) -> socket.socket:
    if port is None:
        with suppress(OSError):
            return socket.create_server((HOST, USUAL_PORT))
    if not 0 <= (port or 0) <= 65535:
        raise messages.BAD_PORT(None, "--port")
    try:
        return socket.create_server((HOST, port or 0))
    except OSError as error:
        raise messages.PORT_TAKEN(None, "--port", port=port) from error


def run(folder: Path, listening: socket.socket, tell: Callable[[str], None], *, browser: bool) -> None:
    """Serve the job in ``folder`` until the program is stopped."""
    import uvicorn
    from fastapi import FastAPI
    from fastapi.staticfiles import StaticFiles
    from nicegui import app, ui

    from castwell.app import shell, transfers
    from castwell.app.guard import guarded
    from castwell.app.panels.default import panel_for
    from castwell.app.session import Session

    for name in METHODS:
        panel_for(name)  # now, and not while a user waits for a pile's page
    fence_in(folder)
    sys.setswitchinterval(0.001)  # the pages get their turn sooner while a thread is checking
    session, address = Session(folder), f"http://{HOST}:{listening.getsockname()[1]}"

    def announce() -> None:
        tell(f"castwell is serving {folder} at {address}\nPress Ctrl+C to stop. Everything is saved as you go.")
        if browser:
            Thread(target=webbrowser.open, args=[address], daemon=True).start()

    outer = FastAPI(openapi_url=None)
    outer.include_router(transfers.routes(session))
    outer.mount("/static", StaticFiles(directory=STATIC))
    app.on_startup(session.follow)
    app.on_startup(announce)
    app.on_shutdown(session.stop)
    ui.run_with(
        outer,
        root=lambda: shell.page(session),
        title="castwell",
        favicon=STATIC / "icon.svg",
        language="en-US",
        tailwind=False,
        binding_refresh_interval=None,
        reconnect_timeout=30,
        message_history_length=100,
        gzip_middleware_factory=None,
        show_welcome_message=False,
    )
    options = {"log_level": "warning", "proxy_headers": False, "timeout_graceful_shutdown": 2}
    config = uvicorn.Config(guarded(outer), interface="asgi3", ws_per_message_deflate=False, **options)  # type: ignore[arg-type]
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the worker processes are ended too
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listening])
