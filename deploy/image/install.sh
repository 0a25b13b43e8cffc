#!/bin/sh
# install.sh PREFIX [EXTRAS]: a virtual environment with the product and its compiled kernels.
set -eu
prefix=$1
here=$(cd "$(dirname "$0")" && pwd)

python3 -m venv "$prefix"
"$prefix/bin/pip" install --quiet --no-cache-dir "$here/../..${2:+[$2]}"
"$prefix/bin/pip" uninstall --quiet --yes pip
# Nothing runs the libraries' own test suites, which are large.
find "$prefix"/lib/python*/site-packages -type d -name tests -prune -exec rm -r {} +
install -m 755 "$here/entrypoint.sh" "$prefix/bin/entrypoint"

NUMBA_CACHE_DIR="$prefix/kernels" "$prefix/bin/python" "$here/compile_kernels.py"
chmod -R a+rX "$prefix/kernels"
