package hbulk;

import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.filter.FirstKeyOnlyFilter;

/**
 * Tells a table from one of the same name that has taken its place, by truncation or by being
 * dropped and made again. HBase gives a table no identity, and keeps its attributes through a
 * truncation. So a mark holds two kinds of evidence, either of which is enough: the names of the
 * regions, which outlast any change to the rows; and some rows with their timestamps, which outlast
 * splits and merges.
 */
final class Marks {
    private static final int MAX_WITNESSES = 64;

    private Marks() {}

    /** Takes a table, its last mark, and the timestamp and some rows of a load, made or to be made. */
    static void make(Message in, Message out) throws IOException {
        TableName name = in.table();
        Message earlier = Message.of(in.bytes());
        long timestamp = in.number();
        Message regions = new Message();
        Tables.regions(name).forEach(region -> regions.add(region.getEncodedName()));
        Message mark = new Message().add(regions.packed());

        int count = 0;
        try (Table table = Bridge.connection.getTable(name)) {
            for (; in.hasMore(); count++) {
                Get get = new Get(in.bytes());
                Result found = table.get(get.setFilter(new FirstKeyOnlyFilter()));
                mark.add(get.getRow()).add(found.isEmpty() ? timestamp : found.rawCells()[0].getTimestamp());
            }
        }
        if (earlier.hasMore()) {
            earlier.bytes();
        }
        for (; earlier.hasMore() && count < MAX_WITNESSES; count++) {
            mark.add(earlier.bytes()).add(earlier.number());
        }
        out.add(mark.packed());
    }

    static void recognise(Message in, Message out) throws IOException {
        TableName name = in.table();
        Message mark = Message.of(in.bytes());
        out.add(Bridge.admin.tableExists(name) && (hasRegion(name, Message.of(mark.bytes())) || hasWitness(name, mark)));
    }

    private static boolean hasRegion(TableName table, Message marked) throws IOException {
        Set<String> names = new HashSet<>();
        while (marked.hasMore()) {
            names.add(marked.text());
        }
        return Tables.regions(table).stream().anyMatch(region -> names.contains(region.getEncodedName()));
    }

    private static boolean hasWitness(TableName name, Message witnesses) throws IOException {
        try (Table table = Bridge.connection.getTable(name)) {
            while (witnesses.hasMore()) {
                if (table.exists(new Get(witnesses.bytes()).setTimestamp(witnesses.number()))) {
                    return true;
                }
            }
        }
        return false;
    }
}
