"""Echo records as instruments and people save them. The content decides the format, not the file's ending."""

from castwell.echo.io.gather import read_recording
from castwell.echo.io.tables import write_recording

__all__ = ["read_recording", "write_recording"]
