"""Installs pinned sets to stay, for the benchmark. Prints each one's folder, modules and pins as JSON."""

import json
import sys

from cases.installs import installed
from cases.pins import pinned_sets
from cases.store import Store, default_home

if __name__ == "__main__":
    store = Store(default_home(), keep=True)
    known = {pinned.name: pinned for pinned in pinned_sets()}
    try:
        sets = [known[name] for name in sys.argv[1:]]
        print(json.dumps({each.name: [str(installed(store, each)), each.modules, each.pins] for each in sets}))
    finally:
        store.free()
