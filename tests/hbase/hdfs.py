"""A cluster on HDFS, which is then the default file system too, as at a real site."""

import socket
from pathlib import Path

from .cluster import Cluster
from .judge import Judge

STAGING = "/staging"


def start_on_hdfs(folder: Path) -> Cluster:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        root = f"hdfs://127.0.0.1:{probe.getsockname()[1]}"
    for name in ("hdfs", "datanode", "static"):  # The web pages may be empty, but not absent.
        (folder / "conf" / "webapps" / name).mkdir(parents=True)
    any_port = ("namenode.http-address", "datanode.address", "datanode.ipc.address")
    judge = Judge(
        folder,
        {
            "fs.defaultFS": root,
            "hbase.rootdir": f"{root}/hbase",
            "hbase.fs.tmp.dir": STAGING,
            "hbase.coprocessor.region.classes": "Gate",
            "hbase.regionserver.region.split.policy": (
                "org.apache.hadoop.hbase.regionserver.ConstantSizeRegionSplitPolicy"
            ),
            "dfs.replication": 1,
            "dfs.datanode.hostname": "127.0.0.1",
            **{f"dfs.{name}": "127.0.0.1:0" for name in (*any_port, "datanode.http.address")},
        },
    )
    try:
        judge("Hdfs.start")
        return Cluster(judge)
    except BaseException:
        judge.close()
        raise
