#!/usr/bin/env python
from fleet.cli import main

if __name__ == "__main__":
    main()
