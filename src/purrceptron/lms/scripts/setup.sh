#!/usr/bin/env bash
# Gradescope runs this once, when it builds the image.
set -euo pipefail
root="${AUTOGRADER_ROOT:-/autograder}"

if ! python3 -m pip --version; then
    apt-get update
    apt-get install -y python3-pip
fi
# uv fetches a Python if the image's own is too old.
python3 -m pip install --target "$root/uv" uv
"$root/uv/bin/uv" venv --python ">=3.11" "$root/venv"
"$root/uv/bin/uv" pip install --compile-bytecode --python "$root/venv" \
    -r "$root/source/requirements.txt" "$root"/source/purrceptron-*.whl
