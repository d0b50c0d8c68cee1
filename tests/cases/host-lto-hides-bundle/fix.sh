#!/bin/sh
# Builds the case in the current directory and applies its fix.
# shellcheck source-path=SCRIPTDIR source=build.sh
. "$(dirname "$0")/build.sh"

old --offload-arch=gfx90a app.hip lib.hip
