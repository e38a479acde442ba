import java.io.IOException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeyValueUtil;
import org.apache.hadoop.hbase.PrivateCellUtil;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.fs.HFileSystem;
import org.apache.hadoop.hbase.io.compress.Compression;
import org.apache.hadoop.hbase.io.encoding.DataBlockEncoding;
import org.apache.hadoop.hbase.io.hfile.BloomFilterMetrics;
import org.apache.hadoop.hbase.io.hfile.CacheConfig;
import org.apache.hadoop.hbase.io.hfile.FixedFileTrailer;
import org.apache.hadoop.hbase.io.hfile.HFile;
import org.apache.hadoop.hbase.io.hfile.HFileContextBuilder;
import org.apache.hadoop.hbase.io.hfile.HFileScanner;
import org.apache.hadoop.hbase.regionserver.BloomType;
import org.apache.hadoop.hbase.regionserver.HStoreFile;
import org.apache.hadoop.hbase.regionserver.StoreFileInfo;
import org.apache.hadoop.hbase.regionserver.StoreFileReader;
import org.apache.hadoop.hbase.regionserver.StoreFileWriter;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.ChecksumType;

/** Single files, through the reader and the writer that a region server uses. Needs no server. */
public final class StoreFiles {
    private StoreFiles() {}

    /** How to write a file, under the names that the Python side gives as keywords. */
    public static final class Settings {
        Compression.Algorithm compression = Compression.Algorithm.NONE;
        DataBlockEncoding encoding = DataBlockEncoding.NONE;
        BloomType bloom = BloomType.ROW;
        ChecksumType checksum = ChecksumType.CRC32C;
        int blockSize = 65536;
        int bytesPerChecksum = 16384;
        boolean tags;
        boolean compressTags;
        /** Gives the cells sequence ids, of every width. */
        boolean sequenceIds;
        Map<String, String> conf = Map.of();
    }

    public static void write(String path, List<Cell> cells, Settings settings) throws IOException {
        Configuration conf = new Configuration(Server.CONF);
        settings.conf.forEach(conf::set);
        StoreFileWriter writer = new StoreFileWriter.Builder(conf, CacheConfig.DISABLED, local())
                .withFilePath(new Path(path))
                .withBloomType(settings.bloom)
                .withFileContext(new HFileContextBuilder()
                        .withCompression(settings.compression)
                        .withDataBlockEncoding(settings.encoding)
                        .withBlockSize(settings.blockSize)
                        .withChecksumType(settings.checksum)
                        .withBytesPerCheckSum(settings.bytesPerChecksum)
                        .withIncludesTags(settings.tags)
                        .withCompressTags(settings.compressTags)
                        .withIncludesMvcc(settings.sequenceIds)
                        .build())
                .build();
        long widest = Long.MAX_VALUE >> 1;
        for (int i = 0; i < cells.size(); i++) {
            PrivateCellUtil.setSequenceId(cells.get(i), settings.sequenceIds ? widest >> i % 64 : 0);
            writer.append(cells.get(i));
        }
        writer.appendMetadata(widest, false);
        writer.close();
    }

    /** Every cell from first to last, with its tags. */
    public static List<Cell> read(String path) throws Exception {
        List<Cell> cells = new ArrayList<>();
        scan(path, scanner -> cells.add(KeyValueUtil.copyToNewKeyValue(scanner.getCell())));
        return cells;
    }

    /** Reads every cell of the files, several files at a time, and only counts them. */
    public static long count(List<String> paths) {
        return paths.parallelStream().mapToLong(path -> {
            try {
                return scan(path, HFileScanner::getCell);
            } catch (Exception e) {
                throw new IllegalStateException(path, e);
            }
        }).sum();
    }

    /** The first and the last row of each data block. */
    public static List<byte[][]> blockEdges(String path) throws Exception {
        List<byte[][]> edges = new ArrayList<>();
        long[] blocksRead = {-1};
        scan(path, scanner -> {
            byte[] row = CellUtil.cloneRow(scanner.getCell());
            if (HFile.DATABLOCK_READ_COUNT.sum() != blocksRead[0]) {
                blocksRead[0] = HFile.DATABLOCK_READ_COUNT.sum();
                edges.add(new byte[][] {row, row});
            }
            edges.get(edges.size() - 1)[1] = row;
        });
        return edges;
    }

    /** Whether the bloom lets a Get of each [row] or [row, qualifier] go on to the file. */
    public static List<Boolean> bloomAdmits(String path, List<byte[][]> keys) throws Exception {
        Method passes = StoreFileReader.class.getDeclaredMethod("passesBloomFilter", Scan.class,
                SortedSet.class);
        passes.setAccessible(true);
        return with(path, file -> {
            List<Boolean> answers = new ArrayList<>();
            for (byte[][] key : keys) {
                SortedSet<byte[]> columns = new TreeSet<>(Bytes.BYTES_COMPARATOR);
                columns.addAll(List.of(key).subList(1, key.length));
                Scan scan = new Scan(new Get(key[0]));
                answers.add((Boolean) passes.invoke(file.getReader(), scan, columns));
            }
            return answers;
        });
    }

    /** Whether a read of each row looks in the file for family delete markers. */
    public static List<Boolean> deleteBloomAdmits(String path, List<byte[]> rows) throws Exception {
        return with(path, file -> {
            List<Boolean> answers = new ArrayList<>();
            for (byte[] row : rows) {
                answers.add(file.getReader().passesDeleteFamilyBloomFilter(row, 0, row.length));
            }
            return answers;
        });
    }

    /** What HBase makes of the trailer and the file info. */
    public static Map<String, Object> describe(String path) throws Exception {
        return with(path, file -> {
            StoreFileReader reader = file.getReader();
            FixedFileTrailer trailer = reader.getHFileReader().getTrailer();
            Map<String, byte[]> info = new TreeMap<>();
            reader.getHFileReader().getHFileInfo().forEach((k, v) -> info.put(Bytes.toString(k), v));

            Map<String, Object> facts = new LinkedHashMap<>();
            facts.put("version", trailer.getMajorVersion());
            facts.put("cells", trailer.getEntryCount());
            facts.put("index_levels", trailer.getNumDataIndexLevels());
            facts.put("compression", trailer.getCompressionCodec());
            facts.put("encoding", reader.getHFileReader().getDataBlockEncoding());
            facts.put("bloom", reader.getBloomFilterType());
            facts.put("bloom_keys", reader.getFilterEntries());
            facts.put("family_deletes", reader.getDeleteFamilyCnt());
            facts.put("bulk_loaded", file.isBulkLoadResult());
            facts.put("first_row", reader.getFirstKey().map(CellUtil::cloneRow).orElse(null));
            facts.put("middle_row", reader.midKey().map(CellUtil::cloneRow).orElse(null));
            facts.put("last_row", reader.getLastRowKey().orElse(null));
            facts.put("times", new long[] {
                file.getMinimumTimestamp().orElse(-1), file.getMaximumTimestamp().orElse(-1)});
            facts.put("info", info);
            return facts;
        });
    }

    private static long scan(String path, Consumer<HFileScanner> visit) throws Exception {
        return with(path, file -> {
            long count = 0;
            try (HFileScanner cells = file.getReader().getHFileReader()
                    .getScanner(Server.CONF, false, true)) {
                for (boolean more = cells.seekTo(); more; more = cells.next(), count++) {
                    visit.accept(cells);
                }
            }
            return count;
        });
    }

    private interface Use<T> {
        T of(HStoreFile file) throws Exception;
    }

    private static <T> T with(String path, Use<T> use) throws Exception {
        StoreFileInfo info = new StoreFileInfo(Server.CONF, local(), new Path(path), true);
        // Any family setting but NONE makes HBase load the bloom that the file has.
        HStoreFile file =
                new HStoreFile(info, BloomType.ROW, CacheConfig.DISABLED, new BloomFilterMetrics());
        file.initReader();
        try {
            return use.of(file);
        } finally {
            file.closeStoreFile(true);
        }
    }

    /** Only on a file system made this way does HBase look at a block's checksums at all. */
    private static FileSystem local() throws IOException {
        return new HFileSystem(Server.CONF, true);
    }
}
