"""Try an installed castwell that has no extras, in the current folder: every module, the demo and the app."""

import importlib
import pkgutil
import re
import subprocess
import sys
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import castwell
from castwell.core.errors import InputError

COMMAND = [sys.executable, "-m", "castwell"]


def import_all(package):
    for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        try:
            imported = importlib.import_module(module.name)
        except InputError as error:
            assert error.code == "install.extra" and module.name.endswith((".study", ".cuda")), module.name
        else:
            if module.ispkg:
                import_all(imported)


def serve():
    """The first page, and each script and style sheet that it names, with the type that a browser insists on."""
    command = [*COMMAND, "serve", "chantier n° 1", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, errors="replace") as server:
        try:
            said = server.stderr.readline()
            address = re.search(r"http://127\.0\.0\.1:\d+", said)
            assert address, said + server.stderr.read()
            fetch = build_opener(ProxyHandler({})).open
            named = re.findall(r'"(/[^" ]+\.(m?js|css))"', fetch(address[0], timeout=300).read().decode())
            assert named
            for path, ending in set(named):
                kind = fetch(address[0] + path, timeout=300).headers.get_content_subtype()
                assert kind == ("css" if ending == "css" else "javascript"), path
        finally:
            server.terminate()


import_all(castwell)
subprocess.run([*COMMAND, "demo", "--out", "contrôle 1"], check=True, stdout=subprocess.DEVNULL)
assert Path("contrôle 1/site-report.pdf").stat().st_size
serve()
print("The modules, the demo and the app work.")
