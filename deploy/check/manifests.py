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
    variables = {variable["name"]: variable["value"] for variable in container["env"]}
    # An unknown setting or a bad value fails here, as it would in the pod.
    printed = subprocess.check_output([server, "check-config", os.devnull], env=variables, text=True)
    assert f"max_players = {spec['counters']['players']['capacity']}\n" in printed
    assert f'listen = "[::]:{spec["ports"][0]["containerPort"]}"' in printed
    version = subprocess.check_output([server, "--version"], text=True).split()[1]
    assert container["image"] == f"coldflame:{version}", container["image"]


for path in sorted((Path(__file__).parent.parent / "kubernetes").glob("*.yaml")):
    for resource in yaml.safe_load_all(path.read_text()):
        if resource["kind"] == "Fleet":
            check_game_server(resource["spec"]["template"]["spec"], sys.argv[1])
        elif resource["kind"] == "GameServer":
            check_game_server(resource["spec"], sys.argv[1])
        elif "agones.dev/" not in resource["apiVersion"]:
            validate(resource)
