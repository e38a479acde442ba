import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.server.datanode.DataNode;
import org.apache.hadoop.hdfs.server.namenode.NameNode;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;

/** A name node and a data node inside the judge, at the address that fs.defaultFS gives. */
public final class Hdfs {
    private Hdfs() {}

    public static void start() throws Exception {
        DefaultMetricsSystem.setMiniClusterMode(true); // Several daemons share this JVM.
        NameNode.format(new Configuration(Server.CONF));
        NameNode.createNameNode(new String[0], new Configuration(Server.CONF));
        DataNode data = DataNode.createDataNode(new String[0], new Configuration(Server.CONF));
        while (!data.isDatanodeFullyStarted()) {
            Thread.sleep(20);
        }
    }

    public static void write(String path, byte[] content) throws IOException {
        try (var out = FileSystem.get(Server.CONF).create(new Path(path))) {
            out.write(content);
        }
    }

    /** Everything below a folder, folders too, by its path from there. */
    public static List<String> list(String folder) throws IOException {
        List<String> names = new ArrayList<>();
        for (var entry : FileSystem.get(Server.CONF).listStatus(new Path(folder))) {
            String name = entry.getPath().getName();
            names.add(name);
            if (entry.isDirectory()) {
                list(folder + "/" + name).forEach(below -> names.add(name + "/" + below));
            }
        }
        return names;
    }
}
