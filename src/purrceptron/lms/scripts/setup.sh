#!/usr/bin/env bash
# Gradescope runs this once, when it builds the image.
set -euo pipefail
root="${AUTOGRADER_ROOT:-/autograder}"

if ! python3 -m pip --version; then
    apt-get update
    apt-get install -y python3-pip
fi
python3 -m pip install --no-cache-dir --target "$root/uv" "uv>=0.14"

# Students' code may run as another user, who must be able to read Python. So it is the system's,
# or one that uv fetches to a folder here, and never one in root's home.
umask 022
export UV_PYTHON_INSTALL_DIR="$root/python" UV_NO_CACHE=1
cd "$root/source"
PATH=/usr/local/bin:/usr/bin:/bin "$root/uv/bin/uv" venv --no-project \
    --python "$(cat python-version.txt)" "$root/venv"
"$root/uv/bin/uv" pip install --compile-bytecode --python "$root/venv" \
    --requirements requirements.txt --constraints constraints.txt ./purrceptron-*.whl
