#!/usr/bin/env bash
# Pins the newest versions that pyproject.toml allows, in requirements.lock.
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"${PYTHON:-python3}" -m venv "$scratch"
"$scratch/bin/pip" install --quiet --no-compile torch==2.13.0 ".[all,dev]"
{
    echo "# Written by 'make lock'."
    # PyTorch's own builds and their CUDA libraries differ by machine, so pip chooses them.
    "$scratch/bin/pip" freeze --exclude sentivote | grep -Ev '^(nvidia-|cuda-|triton)' | sed -E \
        -e 's/^(torch==[0-9.]+)\+.*/\1/' \
        -e "s/^xgboost(-cpu)?==(.*)/xgboost-cpu==\2; sys_platform != 'darwin'\nxgboost==\2; sys_platform == 'darwin'/"
} >requirements.lock
