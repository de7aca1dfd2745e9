"""The Compose file and the Kubernetes manifests, checked without a container engine."""

import json
import re
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path

import kubernetes_validate
import pytest
import yaml

from harness.servers import eventually, free_port, kill_tree
from harness.system import SENSEREC, START_SECONDS, clean_environment
from senserec import Client
from senserec.ledger.lanes import SERVICE_OF, SERVICES, queues_of
from senserec_cli.conda import conda_program
from senserec_cli.ports import answers
from senserec_cli.redis_server import find_redis

ROOT = Path(__file__).parents[2]
SECRETS = ["POSTGRES_PASSWORD", "REDIS_PASSWORD", "SENSEREC_API_KEY", "SENSEREC_FLOWER_PASSWORD"]


def compose(secrets):
    command = [
        conda_program("docker-compose"),
        "--env-file",
        "/dev/null",
        "config",
        "--format",
        "json",
    ]
    environment = {name: f"secret-{len(name)}" for name in secrets}
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("missing", SECRETS)
def test_compose_has_no_default_secret(missing):
    assert missing in compose(set(SECRETS) - {missing}).stderr


def test_every_container_is_checked_and_workers_can_be_scaled():
    services = json.loads(compose(SECRETS).stdout)["services"]
    assert [name for name, service in services.items() if "healthcheck" not in service] == [
        "migrate"
    ]
    assert not any({"ports", "container_name"} & services[name].keys() for name in SERVICES)
    assert {port["host_ip"] for s in services.values() for port in s.get("ports", [])} == {
        "127.0.0.1"
    }


def test_the_image_is_built_once_and_never_pulled():
    services = json.loads(compose(SECRETS).stdout)["services"]
    ours = {name: s for name, s in services.items() if s["image"] == "senserec:local"}
    assert [name for name in ours if "build" in ours[name]] == ["migrate"]
    for name in ours.keys() - {"migrate"}:
        assert ours[name]["pull_policy"] == "never" and "migrate" in ours[name]["depends_on"]


def test_the_commands_and_variables_of_the_compose_file_make_a_working_system(postgres, tmp_path):
    services = json.loads(compose(SECRETS).stdout)["services"]
    redis_port, flower_port, gateways = free_port(), free_port(), [free_port(), free_port()]
    database = postgres.new_database().rpartition("@")[2]

    def local(name, port=0):
        """Only the addresses and the temporary folder differ from the container's."""
        here = {
            "postgres:5432/senserec": database,
            "redis:6379": f"127.0.0.1:{redis_port}",
            "0.0.0.0": "127.0.0.1",
        }
        here |= {"8700": str(port), "5555": str(flower_port), "/tmp": str(tmp_path)}
        given = json.dumps(services[name]["environment"])
        given = re.sub("|".join(map(re.escape, here)), lambda match: here[match[0]], given)
        return clean_environment(tmp_path) | json.loads(given)

    def run(name, words, port=0):
        assert words[0] == "senserec"
        return subprocess.Popen([*SENSEREC, *words[1:]], env=local(name, port))

    with ExitStack() as stack:

        def keep(process):
            stack.enter_context(process)
            stack.callback(kill_tree, process.pid)

        where = ["--bind", "127.0.0.1", "--port", str(redis_port), "--dir", tmp_path]
        keep(
            subprocess.Popen(
                [find_redis(), *services["redis"]["command"][1:], *where], stdout=subprocess.DEVNULL
            )
        )
        assert run("migrate", services["migrate"]["command"]).wait() == 0
        for name in [*SERVICES, "flower", "wsd", "wsd", "wsd", "indexer", "trainer", "scheduler"]:
            keep(run(name, services[name]["command"]))
        for port in gateways:
            keep(run("gateway", services["gateway"]["command"], port))
        eventually(lambda: all(answers(port, "/health/ready") for port in gateways), START_SECONDS)

        key = services["gateway"]["environment"]["SENSEREC_API_KEY"]
        one, other = (
            stack.enter_context(Client(f"http://127.0.0.1:{port}", key)) for port in gateways
        )
        eventually(
            lambda: (
                [len(lane["workers"]) for lane in one.status()["lanes"] if lane["name"] == "wsd"]
                == [4]
            )
        )
        one.collection("c").configure()
        one.collection("c").add_documents({"id": n, "text": "A cat sleeps."} for n in range(5_000))
        assert len(other.collection("c").recommend("u", 5_001, method="itr")) == 5_000
        for name in [*SERVICES, "gateway", "flower"]:
            check = services[name]["healthcheck"]["test"][1:]
            assert eventually(
                lambda name=name, check=check: run(name, check, gateways[0]).wait() == 0
            )


def kustomize(folder=ROOT / "deploy/kubernetes"):
    built = subprocess.check_output([conda_program("kustomize"), "build", folder])
    return list(yaml.safe_load_all(built))


def triggers(objects, kind):
    """(service, metadata) for each of KEDA's triggers of that type."""
    return [
        (o["spec"]["scaleTargetRef"]["name"], trigger["metadata"])
        for o in objects
        if o["kind"] == "ScaledObject"
        for trigger in o["spec"]["triggers"]
        if trigger["type"] == kind
    ]


def test_the_manifests_follow_the_schemas_of_kubernetes():
    objects = [o for o in kustomize() if not o["apiVersion"].startswith("keda.sh")]
    assert {kubernetes_validate.validate(o, "1.33", strict=True) for o in objects} == {"1.33"}


def test_every_redis_trigger_follows_the_settings_for_tls_and_the_database_number(tmp_path):
    file = shutil.copytree(ROOT / "deploy/kubernetes", tmp_path / "own") / "kustomization.yaml"
    file.write_text(file.read_text().replace("TLS=false", "TLS=true").replace("Index=0", "Index=3"))
    found = triggers(kustomize(file.parent), "redis")
    assert {(each["enableTLS"], each["databaseIndex"]) for _, each in found} == {("true", "3")}


def test_kubernetes_probes_and_limits_every_service_and_scales_on_every_queue():
    objects = kustomize()
    pods = {
        o["metadata"]["name"]: o["spec"]["template"]["spec"]
        for o in objects
        if o["kind"] == "Deployment"
    }
    assert set(pods) == {*SERVICES, "gateway", "flower"}
    for pod in pods.values():
        [container] = pod["containers"]
        assert {"livenessProbe", "startupProbe", "resources", "image"} <= container.keys()
        assert pod["securityContext"]["runAsNonRoot"]
    assert [service for service, _ in triggers(objects, "cpu")] == ["recommender"]
    watched = {each["listName"] for _, each in triggers(objects, "redis")}
    assert watched == set(queues_of(SERVICE_OF.keys() - {"scheduler"}))
