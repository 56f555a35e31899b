import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from irispbt.service.settings import SettingsError, read_settings

PROJECT = Path(__file__).parents[2]
KUBERNETES = PROJECT / "deploy/kubernetes/irispbt.yaml"


def services(name, **variables):
    command = ["docker-compose", "--file", PROJECT / name, "config"]
    return yaml.safe_load(subprocess.check_output(command, env=os.environ | variables))["services"]


@pytest.mark.parametrize(
    ("name", "published"), [("docker-compose.yml", "irispbt"), ("docker-compose.replicas.yml", "proxy")]
)
def test_compose_publishes_one_port_on_loopback_and_confines_every_container(name, published):
    found = services(name)
    assert found.keys() == {"irispbt", published}
    ports = [(key, port["host_ip"]) for key, service in found.items() for port in service.get("ports", ())]
    assert ports == [(published, "127.0.0.1")]
    for service in found.values():
        assert (service["read_only"], service["cap_drop"]) == (True, ["ALL"])
        assert service["security_opt"] == ["no-new-privileges:true"]
        assert set(service["ulimits"]["core"].values()) == {0}
        assert service["memswap_limit"] == service["mem_limit"]


def test_the_number_of_replicas_is_a_variable():
    assert services("docker-compose.replicas.yml", REPLICAS="5")["irispbt"]["deploy"]["replicas"] == 5


def test_the_kubernetes_objects_fit_their_schemas():
    command = [Path(sys.executable).with_name("kubernetes-validate"), "--strict", KUBERNETES]
    report = subprocess.run(command, capture_output=True, text=True, check=True)
    assert (report.stdout + report.stderr).count(" passed ") == 3


def test_a_pod_cannot_start_without_keys():
    pod = next(yaml.safe_load_all(KUBERNETES.read_text()))["spec"]["template"]["spec"]
    assert pod["enableServiceLinks"] is False
    with pytest.raises(SettingsError, match="IRISPBT_API_KEYS_FILE is invalid: the file cannot be read"):
        read_settings({variable["name"]: variable["value"] for variable in pod["containers"][0]["env"]})
