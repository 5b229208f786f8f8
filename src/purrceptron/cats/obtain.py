"""Get a ready-made set: the classic photographs from a mirror, or any set from a folder."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from purrceptron.cats.chosen import as_problem, lr_utils
from purrceptron.cats.store import Files
from purrceptron.course import Problem

# Pinned to commits, so the files behind these addresses can't change.
MIRRORS = tuple(
    f"https://raw.githubusercontent.com/{repository}/{commit}/datasets"
    for repository, commit in (
        ("giuseppefutia/word2vec", "c8a26537fe6ac0bb9b0fe979696d1457d2bc4092"),
        ("jalalmansoori19/Cat-Classifier", "2a558c4f6fc6ced83e72c22c4bd542e4e15fc186"),
        (
            "ridhimagarg/Cat-vs-Non-cat-Deep-learning-implementation",
            "168940c8f69ee42d7066f3e465a264dba2510119",
        ),
    )
)
TIMEOUT = 15  # seconds of silence from a mirror


def fetch(mirrors: Sequence[str], say: Callable[[str], None]) -> Files:
    return {name: _download(part, mirrors, say) for part, name in lr_utils.FILES.items()}


def _download(part: str, mirrors: Sequence[str], say: Callable[[str], None]) -> bytes:
    import pooch

    pooch.get_logger().setLevel(logging.WARNING)
    name, sha256 = lr_utils.FILES[part], lr_utils.CLASSIC_SHA256[part]
    downloader = pooch.HTTPDownloader(timeout=TIMEOUT, chunk_size=65536)
    with TemporaryDirectory() as folder:
        for mirror in mirrors:
            url = f"{mirror.rstrip('/')}/{name}"
            say(f"Downloading {url}")
            try:
                pooch.retrieve(url, f"sha256:{sha256}", name, folder, downloader=downloader)
                return Path(folder, name).read_bytes()
            except OSError as error:  # all of requests' errors are
                say(f"  failed: {error}")
            except ValueError:
                say("  failed: the file there has the wrong SHA-256 hash")
    raise Problem(
        f"No mirror gave {name}, so nothing was changed. Check your connection, or get the two "
        "files another way and run `purrceptron data import FOLDER`."
    )


def read_folder(path: Path) -> Files:
    """The set in a folder, in its datasets/, or beside one of its two files."""
    if not path.exists():
        raise Problem(f"There is no {path}. Give the folder that holds the two .h5 files.")
    names = lr_utils.FILES.values()
    if path.is_file() and path.name not in names:
        raise Problem(f"{path} is not a folder. Give one that holds {' and '.join(names)}.")
    folder = path.parent if path.is_file() else path
    if not any((folder / name).exists() for name in names) and (folder / "datasets").is_dir():
        folder /= "datasets"
    for name in names:
        if not (folder / name).is_file():
            raise Problem(
                f"{folder / name} is missing. Put {' and '.join(names)} in one folder, under "
                "those names. To make a set from photos, use `purrceptron data pack`."
            )
    with as_problem():
        files = {part: folder / name for part, name in lr_utils.FILES.items()}
        lr_utils.read_set(files, cure="Get a fresh copy and import it again.")
    return {name: (folder / name).read_bytes() for name in names}
