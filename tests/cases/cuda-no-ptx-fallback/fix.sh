#!/bin/sh
# Builds the case in the current directory and applies its fix.
# shellcheck source-path=SCRIPTDIR source=build.sh
. "$(dirname "$0")/build.sh"

cuda --offload-arch=sm_80 --cuda-include-ptx=all app.cu
