#!/bin/sh
# Builds the case in the current directory and applies its fix.
# shellcheck source-path=SCRIPTDIR source=build.sh
. "$(dirname "$0")/build.sh"

rdc --offload-arch=gfx90a lib.hip
ar rcs libmath.a lib.o
