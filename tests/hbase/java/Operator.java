import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.regionserver.HRegionServer;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/** What happens to a cluster behind hbulk's back. */
public final class Operator {
    private Operator() {}

    public static void truncate(String name) throws Exception {
        try (Admin admin = Server.connection.getAdmin()) {
            admin.disableTable(TableName.valueOf(name));
            admin.truncateTable(TableName.valueOf(name), true);
        }
    }

    public static void split(String name, byte[] row) throws Exception {
        TableName table = TableName.valueOf(name);
        try (Admin admin = Server.connection.getAdmin();
                var regions = Server.connection.getRegionLocator(table)) {
            admin.splitRegionAsync(regions.getRegionLocation(row, true).getRegion().getRegionName(), row)
                    .get();
        }
    }

    /** Starts a second region server, and moves the region of that row there. */
    public static void moveToNewServer(String name, byte[] row) throws Exception {
        var thread = Server.cluster.addRegionServer();
        thread.start();
        thread.waitForServerOnline();
        try (Admin admin = Server.connection.getAdmin();
                var regions = Server.connection.getRegionLocator(TableName.valueOf(name))) {
            admin.balancerSwitch(false, true);
            admin.move(regions.getRegionLocation(row).getRegion().getEncodedNameAsBytes(),
                    thread.getRegionServer().getServerName());
        }
    }

    public static void abortNewServer() {
        List<HRegionServer> servers =
                Server.cluster.getLiveRegionServers().stream().map(t -> t.getRegionServer()).toList();
        servers.get(servers.size() - 1).abort("a test wants it dead");
    }

    /** Runs a MapReduce tool as its main method would, and gives the status of its process. */
    public static int run(String tool, String[] arguments) throws Exception {
        Tool instance = (Tool) Class.forName(tool).getConstructor().newInstance();
        Configuration conf = new Configuration(Server.CONF);
        conf.setInt("mapreduce.client.completion.pollinterval", 50);
        conf.setInt("mapreduce.client.progressmonitor.pollinterval", 50);
        return ToolRunner.run(conf, instance, arguments) & 0xFF;
    }
}
