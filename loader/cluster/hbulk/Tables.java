package hbulk;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.hbase.KeepDeletedCells;
import org.apache.hadoop.hbase.NamespaceDescriptor;
import org.apache.hadoop.hbase.NamespaceExistException;
import org.apache.hadoop.hbase.NamespaceNotFoundException;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.io.compress.Compression;
import org.apache.hadoop.hbase.io.encoding.DataBlockEncoding;
import org.apache.hadoop.hbase.regionserver.BloomType;
import org.apache.hadoop.hbase.util.Bytes;

/** Tables and their settings. A table travels as a word of its boundaries, then its families. */
final class Tables {
    private static final String BLOOM_PREFIX = "RowPrefixBloomFilter.prefix_length";
    private static final byte[] ZSTD_MAGIC = {0x28, (byte) 0xB5, 0x2F, (byte) 0xFD};

    private Tables() {}

    /** Tries a codec, and gives hbulk's name for it, which for ZSTD tells the layout. */
    static void codec(Message in, Message out) throws IOException {
        Compression.Algorithm codec = algorithm(in.text());
        ByteArrayOutputStream sample = new ByteArrayOutputStream();
        try (OutputStream stream = codec.createCompressionStream(sample, codec.getCompressor(), 0)) {
            stream.write(new byte[100]);
        } catch (RuntimeException | LinkageError e) {
            throw new Bridge.Refusal("this HBase cannot read " + codec + " (" + Bridge.explain(e) + ")");
        }
        boolean framed = codec == Compression.Algorithm.ZSTD && !Bytes.startsWith(sample.toByteArray(), ZSTD_MAGIC);
        out.add(codec.getName() + (framed ? "-framed" : ""));
    }

    private static Compression.Algorithm algorithm(String name) {
        return Compression.getCompressionAlgorithmByName(name.replace("-framed", ""));
    }

    /** In order of their keys, and without replicas. */
    static List<RegionInfo> regions(TableName table) throws IOException {
        List<RegionInfo> regions = new ArrayList<>(Bridge.admin.getRegions(table));
        regions.removeIf(region -> region.getReplicaId() != RegionInfo.DEFAULT_REPLICA_ID);
        regions.sort(RegionInfo.COMPARATOR);
        return regions;
    }

    /** Gives nothing if there is no such table. */
    static void describe(Message in, Message out) throws IOException {
        TableName table = in.table();
        if (!Bridge.admin.tableExists(table)) {
            return;
        }
        if (Bridge.admin.isTableDisabled(table)) {
            throw new IOException("it is disabled; enable it first");
        }
        Message splits = new Message();
        regions(table).stream().map(RegionInfo::getStartKey).filter(key -> key.length > 0).forEach(splits::add);
        out.add(splits.packed());
        for (ColumnFamilyDescriptor family : Bridge.admin.getDescriptor(table).getColumnFamilies()) {
            String prefix = family.getConfigurationValue(BLOOM_PREFIX);
            out.add(family.getName())
                    .add(family.getCompressionType().getName())
                    .add(family.getDataBlockEncoding().name())
                    .add(family.getBloomFilterType().name())
                    .add(prefix == null ? 0 : Integer.parseInt(prefix))
                    .add(family.getBlocksize())
                    .add(family.getMaxVersions())
                    .add(family.getMinVersions())
                    .add(family.getTimeToLive())
                    .add(family.getKeepDeletedCells() != KeepDeletedCells.FALSE)
                    .add(family.getEncryptionType() != null);
        }
    }

    static void create(Message in) throws IOException {
        TableName table = in.table();
        List<byte[]> splits = new ArrayList<>();
        for (Message keys = Message.of(in.bytes()); keys.hasMore(); ) {
            splits.add(keys.bytes());
        }
        TableDescriptorBuilder descriptor = TableDescriptorBuilder.newBuilder(table);
        while (in.hasMore()) {
            descriptor.setColumnFamily(family(in));
        }
        createNamespace(table.getNamespaceAsString());
        if (splits.isEmpty()) {
            Bridge.admin.createTable(descriptor.build());
        } else {
            Bridge.admin.createTable(descriptor.build(), splits.toArray(new byte[0][]));
        }
    }

    private static ColumnFamilyDescriptor family(Message in) {
        ColumnFamilyDescriptorBuilder family = ColumnFamilyDescriptorBuilder.newBuilder(in.bytes())
                .setCompressionType(algorithm(in.text()))
                .setDataBlockEncoding(DataBlockEncoding.valueOf(in.text().toUpperCase(Locale.ROOT)))
                .setBloomFilterType(BloomType.valueOf(in.text().toUpperCase(Locale.ROOT)));
        int prefix = in.integer();
        if (prefix > 0) {
            family.setConfiguration(BLOOM_PREFIX, Integer.toString(prefix));
        }
        return family.setBlocksize(in.integer())
                .setMaxVersions(in.integer())
                .setMinVersions(in.integer())
                .setTimeToLive(in.integer())
                .setKeepDeletedCells(in.number() == 0 ? KeepDeletedCells.FALSE : KeepDeletedCells.TRUE)
                .build();
    }

    private static void createNamespace(String name) throws IOException {
        try {
            if (!name.equals(NamespaceDescriptor.DEFAULT_NAMESPACE_NAME_STR)) {
                Bridge.admin.getNamespaceDescriptor(name);
            }
        } catch (NamespaceNotFoundException absent) {
            try {
                Bridge.admin.createNamespace(NamespaceDescriptor.create(name).build());
            } catch (NamespaceExistException raced) {
                // A load of another table has just made it.
            }
        }
    }
}
