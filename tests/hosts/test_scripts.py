import json
import subprocess

import pytest
import yaml

from gpu_platform.hosts.desired import Step
from gpu_platform.hosts.files import host_files
from gpu_platform_sandbox.toolchain import program
from tests.hosts.scratch import ROCKY, Host, bash, files_of, script_of, tools_in
from tests.support import ROOT

BY_HOST = 'operator: {enabled: false}\ndriver: {version: "580.126.20"}\n'
T4 = "pools: {main: {gpu: T4, nodes: [a]}}\n"
MIG = "pools: {main: {gpu: A100-80GB, nodes: [a], sharing: {mode: mig, profiles: {1g.10gb: 2, 3g.40gb: 1}}}}\n"
NFS = "storage: {nfs: {server: nas.example.com, path: /export}}\n"
DOCKER = BY_HOST + T4 + "hosts: {runtime: docker}"
SPARK = "profile: dgx-spark\npools: {main: {gpu: GB10, nodes: [s], hostReserveGiB: 20}}\n"
SPECS = {
    "containerd": BY_HOST + MIG + NFS,
    "docker": DOCKER,
    "k3s": BY_HOST + "cluster: {distribution: k3s}",
    "microk8s": BY_HOST + "cluster: {distribution: microk8s}",
    "operator": "",
    "spark": SPARK,
    "ack": "profile: ack\n" + T4 + NFS,
}
MICROK8S = {
    "var/snap/microk8s/current/args/kubelet": '--eviction-hard="memory.available<100Mi"\n--cluster-dns=10.0.0.10\n',
    "var/snap/microk8s/current/args/containerd-template.toml": '  default_runtime_name = "${RUNTIME}"\n'
    "  [containerd.runtimes.nvidia-container-runtime]\n",
}
FIVE = "memory.available<500Mi,nodefs.available<10%,imagefs.available<15%,nodefs.inodesFree<5%,imagefs.inodesFree<5%"


@pytest.fixture
def host(tmp_path):
    return Host(tmp_path)


def test_every_step_passes_shellcheck(host, tmp_path):
    scripts = {name: script_of(spec) for name, spec in SPECS.items()}
    steps = (ROOT / "components/gpu_platform/hosts/steps").glob("*.sh")
    assert [step.name for step in steps if not any(step.read_text() in text for text in scripts.values())] == []
    host.run(scripts["containerd"])
    for name, text in {**scripts, "mig": host.read("etc/gpu-platform/mig.sh")}.items():
        (tmp_path / f"{name}.bash").write_text(text)
    done = subprocess.run([program("shellcheck"), *tmp_path.glob("*.bash")], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    ("name", "system"), [*((name, None) for name in SPECS), pytest.param("containerd", ROCKY, id="dnf")]
)
def test_a_second_run_changes_nothing(host, name, system):
    host.write({**MICROK8S, **({"etc/os-release": system} if system else {})})
    script, untouched = script_of(SPECS[name]), host.snapshot()
    host.run(script)
    prepared = host.snapshot()

    assert ": 0 changes" in host.run(script).stdout
    assert untouched != prepared == host.snapshot()


def test_a_bare_host_gets_driver_toolkit_and_runtime_in_that_order(host):
    host.write({"sys/bus/pci/devices/1/vendor": "0x10de", "sys/bus/pci/devices/1/class": "0x068000"})
    assert "Reboot" in host.run(script_of(BY_HOST + T4 + NFS)).stdout
    done = "\n".join(host.actions)
    in_order = [
        "repos/ubuntu2404/x86_64/cuda-keyring",
        "nvidia-driver-pinning-580.126.20",
        "linux-headers-6.8.0-60-generic nvidia-open nvidia-fabricmanager",
        "nvidia-container-toolkit=1.19.1-1",
        "nvidia-ctk runtime configure --runtime=containerd --set-as-default",
        "nfs-common",
        "systemctl restart containerd",
        "systemctl restart kubelet",
    ]
    assert sorted(in_order, key=done.index) == in_order
    assert "blacklist nouveau" in host.read("etc/modprobe.d/gpu-platform-nouveau.conf")


def test_volta_gets_the_proprietary_modules(host):
    host.run(script_of(BY_HOST + T4.replace("T4", "V100")))
    assert any(action.endswith(" cuda-drivers") for action in host.actions)


def test_what_the_host_has_already_is_kept(host):
    host.write({"stub/driver": "570.148.08", "stub/toolkit": "1.20.0", "stub/default-runtime": "nvidia"})
    host.run(script_of("operator: {enabled: false}\nhosts: {eviction: {enabled: false}}"))
    assert host.actions == []


@pytest.mark.parametrize(
    ("files", "says"),
    [
        ({"stub/driver": "570.148.08"}, "has driver 570.148.08"),
        ({"etc/os-release": "ID=arch"}, "apt or dnf"),
        ({"etc/docker/daemon.json": '{"debug": true,}'}, "daemon.json"),
        ({"etc/docker/daemon.json": "[]"}, "daemon.json"),
        ({"etc/default/kubelet": 'KUBELET_EXTRA_ARGS="--a \\\n  --b"'}, "several lines"),
    ],
)
def test_a_host_that_cannot_be_prepared_is_left_untouched(host, files, says):
    host.write(files)
    before = host.snapshot()
    assert says in host.run(script_of(DOCKER), status=1).stderr
    assert host.snapshot() == before


def test_another_driver_is_replaced_only_when_asked(host):
    host.write({"stub/driver": "570.148.08"})
    host.run(script_of(BY_HOST), "--upgrade-driver")
    assert host.read("stub/driver") == "580.126.20\n"


def test_a_failed_restart_is_made_up_by_the_next_run(host):
    host.write({"stub/fails": "systemctl restart"})
    host.run(script_of(SPECS["k3s"]), status=1)
    host.write({"stub/fails": ""})
    host.run(script_of(SPECS["k3s"]))
    assert host.actions.count("systemctl restart k3s-agent") == 1
    assert host.read("etc/rancher/k3s/config.yaml.d/50-gpu-platform-runtime.yaml") == "default-runtime: nvidia\n"


def test_dockers_config_is_merged(host):
    mine = {"registry-mirrors": ["https://mirror.example.com"], "runtimes": {"kata": {"path": "/opt/kata"}}}
    host.write({"etc/docker/daemon.json": "\ufeff" + json.dumps(mine)})
    (host.root / "etc/docker/daemon.json").chmod(0o600)

    host.run(script_of(DOCKER))

    merged = json.loads(host.read("etc/docker/daemon.json"))
    assert merged["runtimes"].pop("nvidia")["path"] == "nvidia-container-runtime"
    assert merged == {**mine, "default-runtime": "nvidia"}
    assert (host.root / "etc/docker/daemon.json").stat().st_mode & 0o777 == 0o600
    assert host.read("etc/docker/daemon.json.before-gpu-platform") == "\ufeff" + json.dumps(mine)


@pytest.mark.parametrize(
    "line",
    ["--node-ip=10.0.0.5", '"--node-ip=10.0.0.5"', "'--eviction-hard=nodefs.available<1% --node-ip=10.0.0.5'\r"],
)
def test_the_kubelets_other_flags_are_kept(host, line):
    host.write({"etc/default/kubelet": f"# mine\nKUBELET_EXTRA_ARGS={line}\n"})
    host.run(script_of("hosts: {eviction: {hard: {memory.available: 3Gi}}}"))
    host.run(script_of(""))
    expected = f'# mine\nKUBELET_EXTRA_ARGS="--node-ip=10.0.0.5 --eviction-hard={FIVE}"\n'
    assert host.read("etc/default/kubelet") == expected


def test_microk8s_gets_its_own_runtime_name_and_quoted_flags(host):
    host.write(MICROK8S)
    host.run(script_of(SPECS["microk8s"]))
    kubelet, template = map(host.read, MICROK8S)
    assert kubelet == f'--cluster-dns=10.0.0.10\n--eviction-hard="{FIVE}"\n'
    assert 'default_runtime_name = "nvidia-container-runtime"' in template


def test_a_spark_gets_a_memory_reserve_and_nothing_installed(host):
    host.run(script_of(SPARK))
    assert host.actions == ["systemctl restart k3s-agent"]
    assert yaml.safe_load(host.read("etc/rancher/k3s/config.yaml.d/50-gpu-platform-kubelet.yaml")) == {
        "kubelet-arg+": [
            "eviction-hard=memory.available<2Gi,nodefs.available<5%,imagefs.available<5%,"
            "nodefs.inodesFree<5%,imagefs.inodesFree<5%",
            "system-reserved=memory=20Gi",
        ]
    }


def test_ack_hosts_own_nothing():
    assert list(files_of("profile: ack\n" + T4)) == ["hosts/README.md"]


def test_cards_are_cut_at_boot_and_made_whole_when_the_pool_changes(host, tmp_path):
    tools = tools_in(tmp_path / "boot", **{"nvidia-smi": "nvidia_smi.sh"})
    cards = host.root / "etc/gpu-platform"

    def boot():
        name, _, layout = host.read("etc/gpu-platform/mig.conf").strip().partition("=")
        status = bash(cards / "mig.sh", PATH=str(tools), **{name: layout}).returncode
        return status, [path.read_text().split() for path in sorted(cards.glob("instances-*"))]

    host.run(script_of(BY_HOST + MIG))
    assert "systemctl enable gpu-platform-mig" in host.actions
    cut = [["3g.40gb", "1g.10gb", "1g.10gb"]] * 2
    assert boot() == (0, cut)
    (cards / "busy").touch()
    assert boot() == (0, cut)

    host.run(script_of(BY_HOST))
    assert boot() == (1, cut)
    (cards / "busy").unlink()
    assert boot() == (0, [])
    assert (cards / "mode-1").read_text() == "Disabled\n"


def test_the_operators_mig_manager_leaves_the_host_nothing_to_cut():
    assert "mig" not in script_of(MIG)


def test_values_stay_data(host):
    text = '\'; touch one; $(touch two) `touch three`\n\\ "$HOME" *'
    step = Step("rancher_kubelet", "", {"rancher": "k3s", "kubelet_file": text})
    host.run(host_files({"main": [step]})["hosts/main/prepare.sh"])
    assert host.read("etc/rancher/k3s/config.yaml.d/50-gpu-platform-kubelet.yaml") == text + "\n"
    assert {path.name for path in host.script.parent.iterdir()} == {"bin", "prepare.sh", "scratch root"}


def test_cloud_init_runs_the_same_script_and_fits_in_user_data():
    files = files_of(SPECS["containerd"])
    text = files["hosts/main/cloud-init.yaml"]
    config = yaml.safe_load(text)
    assert text.startswith("#cloud-config\n")
    assert config["write_files"][0]["content"] == files["hosts/main/prepare.sh"]
    assert config["runcmd"] == [[config["write_files"][0]["path"]]]
    assert len(text.encode()) <= 16384  # EC2's limit
