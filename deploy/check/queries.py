"""Has a real Prometheus scrape a server, and checks that the dashboard and the alerts ask for what it holds."""

import json
import re
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.error import URLError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

DEADLINE_SECONDS = 60
MONITORING = Path(__file__).resolve().parent.parent / "monitoring"


def queries():
    for panel in json.loads((MONITORING / "dashboard.json").read_text())["panels"]:
        for target in panel["targets"]:
            yield re.sub(r"\$__\w+", "1m", target["expr"]).replace("$instance", ".*")
    yield from re.findall(r"coldflame_\w+", (MONITORING / "alerts.yaml").read_text())


def has_data(prometheus, query):
    try:
        with build_opener(ProxyHandler({})).open(f"http://{prometheus}/api/v1/query?{urlencode({'query': query})}") as answer:
            return any(series["value"][1] != "NaN" for series in json.load(answer)["data"]["result"])
    except URLError:
        return False


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return "%s:%d" % probe.getsockname()


def main(server, work):
    settings = (MONITORING / "prometheus.yml").read_text().replace("coldflame:11998", server).replace(": 5s", ": 1s")
    Path(work, "prometheus.yml").write_text(settings.replace("alerts.yaml", str(MONITORING / "alerts.yaml")))
    address, waiting, deadline = free_address(), set(queries()), time.monotonic() + DEADLINE_SECONDS
    options = [f"--web.listen-address={address}", "--config.file=prometheus.yml", "--storage.tsdb.path=metrics"]
    with subprocess.Popen(["prometheus", "--log.level=error", *options], cwd=work) as prometheus:
        try:
            while waiting and time.monotonic() < deadline:
                time.sleep(1)
                waiting = {query for query in waiting if not has_data(address, query)}
        finally:
            prometheus.terminate()
    if waiting:
        sys.exit("no data for:\n" + "\n".join(sorted(waiting)))
    print(f"all {len(set(queries()))} queries have data")


main(*sys.argv[1:])
