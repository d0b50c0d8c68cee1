#!/bin/sh
# Builds the case in the current directory and applies its fix.
# shellcheck source-path=SCRIPTDIR source=build.sh
. "$(dirname "$0")/build.sh"

sed -i 's/0x90000000/0x1000000/' bulk.s
"$LLVM_BIN/clang" -c bulk.s
