#!/bin/sh
# Builds the case in the current directory and applies its fix.
# shellcheck source-path=SCRIPTDIR source=build.sh
. "$(dirname "$0")/build.sh"

sed -i -e '1i #pragma omp declare target' -e '$a #pragma omp end declare target' lib.c
omp --offload-arch=gfx90a lib.c
