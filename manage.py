#!/usr/bin/env python
from itembank.site.command import main

if __name__ == "__main__":
    main()
