"""Names that a file or a folder can have."""

import re
import sys

ON_WINDOWS = sys.platform == "win32"
_MAX_BYTES = 200
_DEVICE = re.compile(r"(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[0-9¹²³]) *(\..*)?", re.I | re.S)


def is_device(name: str) -> bool:
    """Whether this system would write to a device, not a file. Elsewhere aux.py is a module."""
    return ON_WINDOWS and bool(_DEVICE.fullmatch(name))


def portable(name: str) -> str:
    """A name that is not hidden, and that every system can store."""
    # Cut from the front, since the ending tells the kind of file.
    name = name.encode()[-_MAX_BYTES:].decode(errors="ignore")
    name = re.sub(r'[\x00-\x1f<>:"|?*\\]|^\.(?=.)|(?<=.)[. ]$', "_", name)
    return f"_{name}" if is_device(name) else name
