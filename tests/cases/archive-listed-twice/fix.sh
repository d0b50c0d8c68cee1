#!/bin/sh
# Builds the case in the current directory and applies its fix.
# shellcheck source-path=SCRIPTDIR source=build.sh
. "$(dirname "$0")/build.sh"

printf '%s\n' clang-linker-wrapper --should-extract=gfx90a -shared -o out.so app.o libmath.a > fixed.args
