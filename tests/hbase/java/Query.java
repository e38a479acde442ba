import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.util.List;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.ParseFilter;

/** The options of a scan or a get, under the names that the Python side gives as keywords. */
public final class Query {
    byte[] start;
    byte[] stop;
    byte[] prefix;
    /** Each is [family] or [family, qualifier]. */
    List<byte[][]> columns = List.of();
    int versions = 1;
    /** From, and up to but not including. */
    long[] times;
    /** In the syntax of HBase's shell. */
    byte[] filter;
    boolean raw;
    boolean reverse;
    int limit = -1;

    Scan scan() throws IOException {
        Scan scan = new Scan().readVersions(versions).setRaw(raw).setReversed(reverse)
                .setLimit(limit).setFilter(parsedFilter());
        if (times != null) {
            scan.setTimeRange(times[0], times[1]);
        }
        if (prefix != null) {
            scan.setStartStopRowForPrefixScan(prefix);
        }
        if (start != null) {
            scan.withStartRow(start);
        }
        if (stop != null) {
            scan.withStopRow(stop);
        }
        for (byte[][] column : columns) {
            if (column.length == 1) {
                scan.addFamily(column[0]);
            } else {
                scan.addColumn(column[0], column[1]);
            }
        }
        return scan;
    }

    /** `key` is [row], [row, family] or [row, family, qualifier]. */
    Get get(byte[][] key) throws IOException {
        Get get = new Get(key[0]).readVersions(versions).setFilter(parsedFilter());
        if (times != null) {
            get.setTimeRange(times[0], times[1]);
        }
        get.getFamilyMap().putAll(scan().getFamilyMap());
        if (key.length == 2) {
            get.addFamily(key[1]);
        } else if (key.length == 3) {
            get.addColumn(key[1], key[2]);
        }
        return get;
    }

    private Filter parsedFilter() throws CharacterCodingException {
        return filter == null ? null : new ParseFilter().parseFilterString(filter);
    }
}
