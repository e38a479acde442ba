import java.io.File;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.LocalHBaseCluster;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.io.compress.Compression;
import org.apache.hadoop.hbase.io.hfile.HFile;
import org.apache.hadoop.hbase.zookeeper.MiniZooKeeperCluster;

/**
 * ZooKeeper, a master and a region server, as in HBase's standalone mode. They run inside the judge
 * so that it sees the server's own counters; all else reaches them over RPC, as any client does.
 */
public final class Server {
    static final Configuration CONF = HBaseConfiguration.create();
    static LocalHBaseCluster cluster;
    static Connection connection;

    private Server() {}

    public static void start() throws Exception {
        int port = CONF.getInt(HConstants.ZOOKEEPER_CLIENT_PORT, 0);
        MiniZooKeeperCluster zooKeeper = new MiniZooKeeperCluster(CONF);
        zooKeeper.addClientPort(port);
        if (zooKeeper.startup(new File(CONF.get(HConstants.ZOOKEEPER_DATA_DIR))) != port) {
            throw new IOException("port " + port + " is taken");
        }
        cluster = new LocalHBaseCluster(new Configuration(CONF), 1, 1);
        cluster.startup();
        connection = ConnectionFactory.createConnection(CONF);
    }

    /** HBase serves a block that fails its checksum, and only counts it. Resets the count. */
    public static long takeChecksumFailures() {
        return HFile.getAndResetChecksumFailuresCount();
    }

    /** Chooses the class behind ZSTD for every file opened or written from now on. */
    public static void useZstdCodec(String name) {
        Configuration conf = new Configuration(CONF);
        conf.set(Compression.ZSTD_CODEC_CLASS_KEY, name);
        Compression.Algorithm.ZSTD.reload(conf);
    }
}
