"""Checks the variables of each server in a Compose file, which is given as JSON on standard input."""

import json
import os
import subprocess
import sys

for service in json.load(sys.stdin)["services"].values():
    if service["image"] == "coldflame":
        printed = subprocess.check_output([sys.argv[1], "check-config", os.devnull], env=service["environment"], text=True)
        # Clients are sent to the port that a world listens on, so that has to be the one that is published.
        (game,) = (port for port in service["ports"] if port["protocol"] == "udp")
        assert f'listen = "[::]:{game["published"]}"' in printed and game["published"] == str(game["target"])
