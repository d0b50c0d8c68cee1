#!/bin/sh
# Builds the case in the current directory and applies its fix.
# shellcheck source-path=SCRIPTDIR source=build.sh
. "$(dirname "$0")/build.sh"

section=__CLANG_OFFLOAD_BUNDLE__hip-amdgcn-amd-amdhsa--gfx942
"$LLVM_BIN/llvm-objcopy" --dump-section "$section=app.bc" app.o
"$LLVM_BIN/llvm-dis" app.bc
sed -e '/^@tally = /d' -e 's/addrspacecast (ptr addrspace(1) @tally to ptr)/null/' app.ll | "$LLVM_BIN/llvm-as" -o app.bc
"$LLVM_BIN/llvm-objcopy" --update-section "$section=app.bc" app.o
