#!/bin/sh
# Builds the case in the current directory and applies its fix.
newer_llvm_bin=${LLVM_BIN:-$(llvm-config-22 --bindir)}
# shellcheck source-path=SCRIPTDIR source=build.sh
. "$(dirname "$0")/build.sh"

LLVM_BIN=$newer_llvm_bin
rdc --offload-arch=gfx90a -mcode-object-version=5 lib.hip
