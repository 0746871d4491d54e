"""`python -m fwdcourse` is the same as `fwdcourse`."""

import sys

from fwdcourse.cli import main

if __name__ == "__main__":
    sys.exit(main())
