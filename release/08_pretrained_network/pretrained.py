"""The weights of ResNet-18: find them, check them, and lay them out as the lesson does.

The hub's client and safetensors are imported where they are used, so that the exercises need
neither.
"""

import hashlib
import importlib
import logging
import os
import warnings
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

MODEL, FILE = "timm/resnet18.a1_in1k", "model.safetensors"
REVISION = "491b427b45c94c7fb0e78b5474cc919aff584bbf"
SHA256 = "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612"

_BY_HAND = (
    f"download {FILE} from the page of {MODEL} on the Hugging Face Hub, put it beside this "
    'notebook, and call load_weights(".")'
)


@dataclass(frozen=True, repr=False)
class Weights:
    # By name, such as "stem" or "3 shortcut": the filters, then gamma, beta, mean and variance.
    layers: dict[str, tuple[Array, ...]]
    # ImageNet's own last layer: weights of shape (512, 1000), and 1,000 biases.
    head: tuple[Array, Array]


class Unavailable(Exception):
    """The weights can't be had. The message names the cause and the cure."""


def load_weights(folder: str | os.PathLike[str] | None = None) -> Weights | None:
    """Return the weights; or say why there are none, and return None.

    They come from `folder`, or else from the folder that PURRCEPTRON_WEIGHTS names, or else from
    the Hugging Face Hub, which is asked only if they have not been downloaded before.
    """
    folder = folder or os.environ.get("PURRCEPTRON_WEIGHTS")
    try:
        safetensors = _package("safetensors.numpy")
        path = _from_folder(Path(folder)) if folder else _from_hub()
    except (Unavailable, OSError) as error:
        print(f"The weights are not loaded. {error}")
        print("Every exercise and check works without them. Cells that need them will be skipped.")
        return None
    print(f"Loaded {MODEL}. Its SHA-256 is the expected one.")
    return _laid_out(safetensors.load_file(path))


def _package(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise Unavailable(
            f"The package {name.partition('.')[0]} is missing. Run "
            "`%pip install huggingface_hub safetensors` in a new cell, and then this cell again."
        ) from None


def _is_intact(path: Path) -> bool:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == SHA256


def _from_folder(folder: Path) -> Path:
    folder = Path(os.path.expanduser(folder)).absolute()
    path = folder if folder.is_file() else folder / FILE
    if not path.is_file():
        raise Unavailable(f"There is no {path}. Check the folder's name, or {_BY_HAND}.")
    try:
        is_intact = _is_intact(path)
    except OSError as error:
        raise Unavailable(f"{path} can't be read ({error.strerror}). Name another copy.") from None
    if not is_intact:
        raise Unavailable(
            f"{path} is damaged, or is another model: its SHA-256 is not the expected one. "
            f"Replace it with a fresh copy of {FILE} from {MODEL} on the Hugging Face Hub."
        )
    return path


def _from_hub() -> Path:
    # The client warns of things that don't matter here, such as having no account.
    with warnings.catch_warnings(action="ignore"):
        hub = _package("huggingface_hub")
        hub.logging.set_verbosity(logging.CRITICAL)
        _package("huggingface_hub.utils").disable_progress_bars()

        kept = hub.try_to_load_from_cache(MODEL, FILE, revision=REVISION)
        if isinstance(kept, str):
            if _is_intact(Path(kept)):
                return Path(kept)
            print("The copy that was downloaded before is damaged.")
            Path(kept).unlink()  # or the client may go on pointing at it
        return _download(hub)


def _download(hub: ModuleType) -> Path:
    try:
        # This fails at once when offline, where the download would keep trying for a while.
        hub.get_hf_file_metadata(hub.hf_hub_url(MODEL, FILE, revision=REVISION), token=False)
        print("Downloading 47 MB, which are kept for next time ...", flush=True)
        path = hub.hf_hub_download(MODEL, FILE, revision=REVISION, token=False, force_download=True)
    except Exception as error:  # the network, the hub and the disk each have their own errors
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise Unavailable(
            f"The download failed: {cause.rstrip('.')}.\n"
            f"Run this cell again when you are online. Or, on any computer, {_BY_HAND}."
        ) from None
    if not _is_intact(Path(path)):
        raise Unavailable(
            "The download is damaged: its SHA-256 is not the expected one.\n"
            f"Run this cell again. Or, on another network, {_BY_HAND}."
        )
    return Path(path)


def _laid_out(stored: dict[str, Array]) -> Weights:
    def layer(convolution: str, norm: str) -> tuple[Array, ...]:
        # The file's filters are (channels_out, channels_in, k, k).
        filters = np.ascontiguousarray(stored[f"{convolution}.weight"].transpose(2, 3, 1, 0))
        parts = ("weight", "bias", "running_mean", "running_var")
        return filters, *(stored[f"{norm}.{part}"] for part in parts)

    layers = {"stem": layer("conv1", "bn1")}
    blocks = [f"layer{stage}.{half}" for stage in (1, 2, 3, 4) for half in (0, 1)]
    for number, block in enumerate(blocks, 1):
        layers[f"{number} first"] = layer(f"{block}.conv1", f"{block}.bn1")
        layers[f"{number} second"] = layer(f"{block}.conv2", f"{block}.bn2")
        if f"{block}.downsample.0.weight" in stored:
            layers[f"{number} shortcut"] = layer(f"{block}.downsample.0", f"{block}.downsample.1")
    return Weights(layers, (stored["fc.weight"].T, stored["fc.bias"]))
