"""Checks the pods and claims of the manifests against Kubernetes's schemas, and their variables against the server."""

import os
import subprocess
import sys
from pathlib import Path

import kubernetes_validate
import yaml
from kubernetes_validate.utils import latest_version


def validate(resource):
    kubernetes_validate.validate(resource, latest_version(), strict=True)


def check_game_server(spec, server):
    validate({"apiVersion": "v1", "kind": "Pod", **spec["template"]})
    (container,) = spec["template"]["spec"]["containers"]
    # Kubernetes takes a bare number for a quantity, and Agones's schemas do not.
    assert all(isinstance(amount, str) for amounts in container["resources"].values() for amount in amounts.values())
    assert spec["eviction"]["safe"] != "Never", "it would block a node's drain"
    # The one variable that comes from a Secret is the URL of a cluster's database.
    variables = {variable["name"]: variable.get("value", "postgres://database/game") for variable in container["env"]}
    # An unknown setting or a bad value fails here, as it would in the pod.
    printed = subprocess.check_output([server, "check-config", os.devnull], env=variables, text=True)
    assert f"max_players = {spec['counters']['players']['capacity']}\n" in printed
    assert f'listen = "[::]:{spec["ports"][0]["containerPort"]}"' in printed
    version = subprocess.check_output([server, "--version"], text=True).split()[1]
    assert container["image"] == f"coldflame:{version}", container["image"]


def check_allocation(spec):
    """Players who arrive together have to find the world of the first, who has not joined it yet, and be counted."""
    assert spec["selectors"][0]["counters"]["players"].keys() == {"minAvailable"}
    assert spec["counters"]["players"] == {"action": "Increment", "amount": 1}


for path in sorted((Path(__file__).parent.parent / "kubernetes").glob("*.yaml")):
    documents = yaml.safe_load_all(path.read_text())
    for resource in (item for document in documents for item in document.get("items", [document])):
        if resource["kind"] == "Fleet":
            check_game_server(resource["spec"]["template"]["spec"], sys.argv[1])
        elif resource["kind"] == "GameServerAllocation":
            check_allocation(resource["spec"])
        elif resource["kind"] != "FleetAutoscaler":
            # This also refuses a lone GameServer, which nothing would bring back after a crash.
            validate(resource)
