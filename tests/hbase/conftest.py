"""One JVM serves the tests here, and one more those on HDFS. If it cannot start,
they fail; none is ever skipped for that.
"""

import shutil

import pytest
from cli.conftest import hbulk, shared_data

from .cluster import Cluster
from .formats import CODECS
from .hdfs import start_on_hdfs
from .judge import BARE_ZSTD, FRAMED_ZSTD, Judge

__all__ = ["hbulk", "shared_data"]


@pytest.fixture(scope="session")
def jvm(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hbase")
    judge = Judge(folder)
    yield judge
    judge.close()
    shutil.rmtree(folder / "root", ignore_errors=True)


@pytest.fixture(scope="session")
def cluster(jvm):
    return Cluster(jvm)


@pytest.fixture
def judge(jvm):
    """Calls Java, with no server. The test fails if HBase meets a bad checksum during it."""
    yield jvm
    assert jvm.take_checksum_failures() == 0


@pytest.fixture
def hbase(judge, cluster):
    """The server, started on first use. Tests share it, each with tables of its own."""
    return cluster


@pytest.fixture(params=CODECS)
def codec(request, judge):
    """Each codec in turn, with HBase set to the ZSTD layout that goes with it."""
    judge("Server.useZstdCodec", BARE_ZSTD if request.param == "zstd" else FRAMED_ZSTD)
    yield request.param
    judge("Server.useZstdCodec", FRAMED_ZSTD)


@pytest.fixture(scope="session")
def hdfs_cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hdfs")
    cluster = start_on_hdfs(folder)
    yield cluster
    cluster.judge.close()
    shutil.rmtree(folder / "hadoop", ignore_errors=True)


@pytest.fixture
def live(hdfs_cluster, hbulk):
    """The cluster on HDFS, with `hbulk` set up to find it and to keep its state in the folder."""
    hbulk.env |= {**hdfs_cluster.env, "XDG_STATE_HOME": str(hbulk.folder / "state")}
    yield hdfs_cluster
    assert hdfs_cluster.judge.take_checksum_failures() == 0
