import sys

from benchproof.cli import main

sys.exit(main())
