import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.NamespaceDescriptor;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RegionLocator;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.regionserver.HRegion;
import org.apache.hadoop.hbase.regionserver.HStore;
import org.apache.hadoop.hbase.regionserver.HStoreFile;
import org.apache.hadoop.hbase.tool.BulkLoadHFiles;
import org.apache.hadoop.hbase.util.Bytes;

/** Tables of the running server. */
public final class Tables {
    private Tables() {}

    /** Families have settings as in HBase's shell, such as {"d": {"VERSIONS": "3"}}. */
    public static void create(String name, Map<String, Map<String, String>> families,
            byte[][] splits) throws IOException {
        TableName table = TableName.valueOf(name);
        TableDescriptorBuilder descriptor = TableDescriptorBuilder.newBuilder(table);
        families.forEach((family, settings) -> {
            var builder = ColumnFamilyDescriptorBuilder.newBuilder(Bytes.toBytes(family));
            // Some settings are looked for among the values, and some in the configuration.
            settings.forEach(builder::setValue);
            settings.forEach(builder::setConfiguration);
            descriptor.setColumnFamily(builder.build());
        });
        try (Admin admin = Server.connection.getAdmin()) {
            String namespace = table.getNamespaceAsString();
            if (!Arrays.asList(admin.listNamespaces()).contains(namespace)) {
                admin.createNamespace(NamespaceDescriptor.create(namespace).build());
            }
            admin.createTable(descriptor.build(), splits);
        }
    }

    public static void drop(String name) throws IOException {
        try (Admin admin = Server.connection.getAdmin()) {
            admin.disableTable(TableName.valueOf(name));
            admin.deleteTable(TableName.valueOf(name));
        }
    }

    /** The first key of each region but the first. */
    public static byte[][] splits(String name) throws IOException {
        try (RegionLocator regions = Server.connection.getRegionLocator(TableName.valueOf(name))) {
            byte[][] starts = regions.getStartKeys();
            return Arrays.copyOfRange(starts, 1, starts.length);
        }
    }

    /** What completebulkload does, but that the folder keeps its files. */
    public static void bulkLoad(String name, String folder) throws IOException {
        Configuration conf = new Configuration(Server.CONF);
        conf.setBoolean(BulkLoadHFiles.ALWAYS_COPY_FILES, true);
        conf.set(BulkLoadHFiles.CREATE_TABLE_CONF_KEY, "no");
        BulkLoadHFiles.create(conf).bulkLoad(TableName.valueOf(name), new Path(folder));
    }

    /** Sends each cell as a Put or a Delete of its own. */
    public static void write(String name, List<Cell> cells) throws Exception {
        List<Row> changes = new ArrayList<>();
        for (Cell cell : cells) {
            byte[] row = CellUtil.cloneRow(cell);
            changes.add(CellUtil.isDelete(cell) ? new Delete(row).add(cell) : new Put(row).add(cell));
        }
        try (Table table = open(name)) {
            table.batch(changes, new Object[changes.size()]);
        }
    }

    public static List<Cell> scan(String name, Query query) throws IOException {
        List<Cell> cells = new ArrayList<>();
        try (Table table = open(name); ResultScanner rows = table.getScanner(query.scan())) {
            rows.forEach(row -> cells.addAll(row.listCells()));
        }
        return cells;
    }

    /** One Get for each key; see Query.get. */
    public static List<Cell[]> get(String name, List<byte[][]> keys, Query query)
            throws IOException {
        List<Get> gets = new ArrayList<>();
        for (byte[][] key : keys) {
            gets.add(query.get(key));
        }
        List<Cell[]> answers = new ArrayList<>();
        try (Table table = open(name)) {
            for (Result result : table.get(gets)) {
                answers.add(result.isEmpty() ? new Cell[0] : result.rawCells());
            }
        }
        return answers;
    }

    /** Asked of the regions themselves, as is compact, since only that way can we wait for it. */
    public static void flush(String name) throws IOException {
        for (HRegion region : regions(name)) {
            region.flush(true);
        }
    }

    /** A major compaction. */
    public static void compact(String name) throws IOException {
        for (HRegion region : regions(name)) {
            region.compact(true);
            for (HStore store : region.getStores()) {
                store.closeAndArchiveCompactedFiles();
            }
        }
    }

    /** The paths of the files that the table is served from. */
    public static List<String> files(String name) {
        List<String> paths = new ArrayList<>();
        for (HRegion region : regions(name)) {
            for (HStore store : region.getStores()) {
                for (HStoreFile file : store.getStorefiles()) {
                    paths.add(file.getPath().toUri().getPath());
                }
            }
        }
        return paths;
    }

    private static Table open(String name) throws IOException {
        return Server.connection.getTable(TableName.valueOf(name));
    }

    private static List<HRegion> regions(String name) {
        return Server.cluster.getRegionServer(0).getRegions(TableName.valueOf(name));
    }
}
