#!/usr/bin/env python3
from claimbook.cli import main

if __name__ == "__main__":
    main()
