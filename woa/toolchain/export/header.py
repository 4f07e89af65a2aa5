"""The first line of every exported file, by which a later export knows that it may replace it."""

HEADER = "# Written by 'woa toolchain export'. It names paths of this machine.\n"
SCRIPT_HEADER = "#!/bin/sh\n" + HEADER
