#!/bin/sh
set -eu
bin=$(dirname "$0")
# Numba will not read from a cache that it cannot write to, so it gets a copy.
if ! cp -R --no-preserve=mode "$bin/../kernels/." "$NUMBA_CACHE_DIR"; then
    echo "Error: $NUMBA_CACHE_DIR must be writable: mount a tmpfs at /tmp" >&2
    exit 2
fi
exec "$bin/stream-sentiment" "$@"
