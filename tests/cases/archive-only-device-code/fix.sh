#!/bin/sh
# Builds the case in the current directory and applies its fix.
# shellcheck source-path=SCRIPTDIR source=build.sh
. "$(dirname "$0")/build.sh"

printf '%s\n' clang-linker-wrapper -shared -o out.so main.o --whole-archive libreport.a --no-whole-archive \
  -L"$LLVM_BIN/../lib" -lomptarget > fixed.args
