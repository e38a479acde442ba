package hbulk;

import java.io.File;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.RegionLocator;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * Hands uploaded files to HBase's own loader. That passes over a file which it cannot find or finds
 * empty, and still succeeds, so a file counts only if the loader names it among those that it took.
 */
final class BulkLoad {
    private static final String TOOLS = "org.apache.hadoop.hbase.tool.";

    private BulkLoad() {}

    /**
     * Takes a table and its parcels: each a local path for its receipt, and a word that holds pairs of
     * family and file. Creates the receipts of those that were taken whole, and says if all were.
     */
    static void run(Message in, Message out) throws Exception {
        TableName table = in.table();
        List<Callable<Boolean>> parcels = new ArrayList<>();
        while (in.hasMore()) {
            File receipt = new File(in.text());
            Message files = Message.of(in.bytes());
            parcels.add(() -> load(table, files) && (receipt.createNewFile() || receipt.exists()));
        }
        out.add(!Transfers.runAll(parcels).contains(false));
    }

    private static boolean load(TableName table, Message files) throws Exception {
        Map<byte[], List<Path>> byFamily = new TreeMap<>(Bytes.BYTES_COMPARATOR);
        Set<Path> awaited = new HashSet<>();
        while (files.hasMore()) {
            List<Path> ofFamily = byFamily.computeIfAbsent(files.bytes(), family -> new ArrayList<>());
            Path file = Transfers.uploaded(files.text());
            ofFamily.add(file);
            awaited.add(file);
        }
        for (Object item : callLoader(table, byFamily).keySet()) {
            awaited.remove(item.getClass().getMethod("getFilePath").invoke(item));
        }
        return awaited.isEmpty();
    }

    /** HBase 3 has only the newer loader. The older one is in all of 2, and can share our connection. */
    private static Map<?, ?> callLoader(TableName name, Map<byte[], List<Path>> files) throws Exception {
        Configuration conf = new Configuration(Bridge.conf);
        conf.setInt("hbase.mapreduce.bulkload.max.hfiles.perRegion.perFamily", Integer.MAX_VALUE);
        Class<?> loader;
        try {
            loader = Class.forName(TOOLS + "LoadIncrementalHFiles");
        } catch (ClassNotFoundException e) {
            loader = Class.forName(TOOLS + "BulkLoadHFiles");
            return (Map<?, ?>) loader.getMethod("bulkLoad", TableName.class, Map.class)
                    .invoke(loader.getMethod("create", Configuration.class).invoke(null, conf), name, files);
        }
        try (Table table = Bridge.connection.getTable(name);
                RegionLocator regions = Bridge.connection.getRegionLocator(name)) {
            return (Map<?, ?>) loader
                    .getMethod("doBulkLoad", Map.class, Admin.class, Table.class, RegionLocator.class,
                            boolean.class, boolean.class)
                    .invoke(loader.getConstructor(Configuration.class).newInstance(conf), files,
                            Bridge.admin, table, regions, false, false);
        }
    }
}
