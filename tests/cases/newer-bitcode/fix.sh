#!/bin/sh
# Builds the case in the current directory and applies its fix.
LLVM_BIN=${OLDER_LLVM_BIN:-$(llvm-config-19 --bindir)}
# shellcheck source-path=SCRIPTDIR source=build.sh
. "$(dirname "$0")/build.sh"

printf '%s\n' "$LLVM_BIN/clang-linker-wrapper" -shared -o out.so app.o lib.o > fixed.args
