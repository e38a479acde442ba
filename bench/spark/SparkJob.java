import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;

import java.io.IOException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.io.compress.Compression;
import org.apache.hadoop.hbase.io.encoding.DataBlockEncoding;
import org.apache.hadoop.hbase.io.hfile.CacheConfig;
import org.apache.hadoop.hbase.io.hfile.HFileContextBuilder;
import org.apache.hadoop.hbase.regionserver.BloomType;
import org.apache.hadoop.hbase.regionserver.StoreFileWriter;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.spark.api.java.function.ForeachPartitionFunction;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * A Spark bulk load as fast as we can make one. Where the usual job shuffles cells, this one
 * shuffles and sorts unparsed lines, which start with their key.
 *
 * <p>usage: SparkJob THREADS INPUT OUTPUT QUALIFIER,... SPLIT...
 */
public final class SparkJob {
    /** Enough that no two of a few regions hash to the same partition. */
    private static final int PARTITIONS = 97;
    private static final byte[] FAMILY = {'d'};

    private SparkJob() {}

    public static void main(String[] args) {
        String output = args[2];
        String[] qualifiers = args[3].split(",");
        Column region = Arrays.stream(args, 4, args.length)
                .map(split -> col("value").geq(split).cast("int"))
                .reduce(lit(0), Column::plus);
        ForeachPartitionFunction<Row> write = lines -> writeRegion(lines, qualifiers, output);

        try (SparkSession spark = SparkSession.builder()
                .master("local[" + args[0] + "]")
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.sql.adaptive.enabled", false)
                .config("spark.ui.enabled", false)
                .getOrCreate()) {
            spark.read().text(args[1])
                    .repartition(PARTITIONS, region)
                    .sortWithinPartitions("value")
                    .foreachPartition(write);
        }
    }

    private static void writeRegion(Iterator<Row> lines, String[] names, String output)
            throws IOException {
        if (!lines.hasNext()) {
            return;
        }
        TreeMap<byte[], Integer> fieldOf = new TreeMap<>(Bytes.BYTES_COMPARATOR);
        for (int i = 0; i < names.length; i++) {
            fieldOf.put(Bytes.toBytes(names[i]), i + 1);
        }
        byte[][] qualifiers = fieldOf.keySet().toArray(new byte[0][]);
        int[] places = fieldOf.values().stream().mapToInt(i -> i).toArray();

        StoreFileWriter file = create(new Path(output, "d"));
        while (lines.hasNext()) {
            String[] fields = lines.next().getString(0).split(",", -1);
            byte[] row = Bytes.toBytes(fields[0]);
            for (int i = 0; i < places.length; i++) {
                byte[] value = Bytes.toBytes(fields[places[i]]);
                file.append(new KeyValue(row, FAMILY, qualifiers[i], 1, value));
            }
        }
        file.close();
    }

    private static StoreFileWriter create(Path folder) throws IOException {
        Configuration conf = HBaseConfiguration.create();
        return new StoreFileWriter.Builder(conf, CacheConfig.DISABLED, folder.getFileSystem(conf))
                .withOutputDir(folder)
                .withBloomType(BloomType.ROW)
                .withFileContext(new HFileContextBuilder()
                        .withCompression(Compression.Algorithm.SNAPPY)
                        .withDataBlockEncoding(DataBlockEncoding.FAST_DIFF)
                        .build())
                .build();
    }
}
