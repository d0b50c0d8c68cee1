#!/bin/sh
# Builds the case in the current directory and applies its fix.
# shellcheck source-path=SCRIPTDIR source=build.sh
. "$(dirname "$0")/build.sh"

printf '%s\n' clang++ -fgpu-rdc --hip-link -no-hip-rt --no-offload-new-driver --offload-arch=gfx90a -shared -o out.so app.o lib.o > fixed.args
