#!/usr/bin/env python3
from wunderland_site.cli import main

if __name__ == "__main__":
    main()
