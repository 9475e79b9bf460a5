from tests.support import node


def ack_node(mode="default", *, labels=None, **more):
    """Two A10 cards, with the labels that ACK gives a GPU node."""
    own = {
        "aliyun.accelerator/nvidia_name": "NVIDIA-A10",
        "aliyun.accelerator/nvidia_count": "2",
        "aliyun.accelerator/nvidia_mem": "23028MiB",
        **({"ack.node.gpu.schedule": mode} if mode else {}),
    }
    return node(product=None, labels=own | (labels or {}), **{"kubeletVersion": "v1.34.1-aliyun.1", **more})
