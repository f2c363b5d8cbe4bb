"""The Kubernetes manifests, as far as they can be checked without a cluster."""

import pytest
import yaml

from qgdiscovery.defaults import TIME_LIMIT
from tests.deploy import engine
from tests.deploy.engine import docker
from tests.support import ROOT

FOLDER = ROOT / "deploy" / "kubernetes"
KUSTOMIZATION = yaml.safe_load((FOLDER / "kustomization.yaml").read_text())
OBJECTS = {
    (one["kind"], one["metadata"]["name"]): one
    for name in KUSTOMIZATION["resources"]
    for one in yaml.safe_load_all((FOLDER / name).read_text())
}
REPLICAS = OBJECTS["StatefulSet", "qg-replica"]["spec"]
(SERVER,) = REPLICAS["template"]["spec"]["containers"]
(ROUTER,) = OBJECTS["Deployment", "qg-router"]["spec"]["template"]["spec"]["containers"]


@pytest.mark.deploy
@pytest.mark.parametrize("key", OBJECTS, ids="/".join)
def test_the_schema_holds(key):
    schemas = pytest.importorskip("kubernetes_validate")
    assert schemas.validate(OBJECTS[key], "1.36", strict=True)


def test_the_router_reaches_every_replica_even_while_it_drains():
    assert ROUTER["args"] == [f"qg-replica-{index}" for index in range(REPLICAS["replicas"])]
    for name in ROUTER["args"]:
        service = OBJECTS["Service", name]["spec"]
        assert service["selector"] == {"statefulset.kubernetes.io/pod-name": name}
        assert service["publishNotReadyAddresses"]
    assert REPLICAS["template"]["spec"]["terminationGracePeriodSeconds"] > TIME_LIMIT


def test_both_images_are_named_in_one_place():
    assert [image["name"] for image in KUSTOMIZATION["images"]] == [
        SERVER["image"],
        ROUTER["image"],
    ]


@pytest.mark.deploy
def test_nginx_accepts_the_routers_arguments(router_image):
    hosts = [f"--add-host={name}:127.0.1.{at}" for at, name in enumerate(ROUTER["args"], 1)]
    confined = "--network=none", "--read-only", "--tmpfs=/tmp", "--cap-drop=ALL"
    container = docker("run", "--detach", *confined, *hosts, router_image, *ROUTER["args"])
    try:
        started = "docker", "exec", container, "test", "-s", "/tmp/nginx.pid"
        engine.wait_until(lambda: engine.succeeds(*started), "nginx has started")
        checked = docker("exec", container, "nginx", "-T", "-c", "/etc/router/nginx.conf")
        assert all(f"server {name}:8080" in checked for name in ROUTER["args"])
    finally:
        docker("rm", "--force", container)
