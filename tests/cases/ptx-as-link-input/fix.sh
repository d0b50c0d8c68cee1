#!/bin/sh
# Builds the case in the current directory and applies its fix.
# shellcheck source-path=SCRIPTDIR source=build.sh
. "$(dirname "$0")/build.sh"

ptxas -c -arch=sm_80 lib.s -o lib.cubin
"$LLVM_BIN/clang-offload-packager" -o lib.bin --image=file=lib.cubin,triple=nvptx64-nvidia-cuda,arch=sm_80,kind=cuda
"$LLVM_BIN/clang" -fPIC -c empty.c -Xclang -fembed-offload-object=lib.bin -o lib.o
