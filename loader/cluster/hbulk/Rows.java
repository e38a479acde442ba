package hbulk;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.filter.MultiRowRangeFilter;

/**
 * Reads. An answer holds whole rows up to about a megabyte, and ends with a word that says where to
 * go on, which is empty at the end. So no scanner stays open between requests.
 */
final class Rows {
    private static final int PAGE_SIZE = 1 << 20;

    private Rows() {}

    /** What a client sees from a start row up to a stop row, in all versions. */
    static void scan(Message in, Message out) throws IOException {
        page(in.table(), new Scan().withStartRow(in.bytes()).withStopRow(in.bytes()), out);
    }

    /** Takes a start row, an earliest timestamp, and ascending rows; gives their delete markers too. */
    static void fetch(Message in, Message out) throws IOException {
        TableName table = in.table();
        Scan scan = new Scan().setRaw(true).withStartRow(in.bytes()).setTimeRange(in.number(), Long.MAX_VALUE);
        List<MultiRowRangeFilter.RowRange> rows = new ArrayList<>();
        for (Message keys = Message.of(in.bytes()); keys.hasMore(); ) {
            byte[] row = keys.bytes();
            rows.add(new MultiRowRangeFilter.RowRange(row, true, row, true));
            scan.withStopRow(row, true);
        }
        if (finds(table, new Scan(scan))) {
            page(table, scan.setFilter(new MultiRowRangeFilter(rows)), out);
        } else {
            out.add("");
        }
    }

    /** Whether the table has any cell or marker from a timestamp on. HBase skips older files unread. */
    static void written(Message in, Message out) throws IOException {
        out.add(finds(in.table(), new Scan().setRaw(true).setTimeRange(in.number(), Long.MAX_VALUE)));
    }

    private static boolean finds(TableName name, Scan scan) throws IOException {
        try (Table table = Bridge.connection.getTable(name);
                ResultScanner rows = table.getScanner(scan.setOneRowLimit())) {
            return rows.next() != null;
        }
    }

    private static void page(TableName name, Scan scan, Message out) throws IOException {
        scan.readAllVersions().setCacheBlocks(false).setMaxResultSize(PAGE_SIZE);
        long size = 0;
        try (Table table = Bridge.connection.getTable(name); ResultScanner rows = table.getScanner(scan)) {
            Result row;
            while ((row = rows.next()) != null && size < PAGE_SIZE) {
                for (Cell cell : row.rawCells()) {
                    out.add(CellUtil.cloneRow(cell)).add(CellUtil.cloneFamily(cell))
                            .add(CellUtil.cloneQualifier(cell)).add(cell.getTimestamp())
                            .add(cell.getType().getCode()).add(CellUtil.cloneValue(cell));
                }
                size += Result.getTotalSizeOfCells(row);
            }
            out.add(row == null ? new byte[0] : row.getRow());
        }
    }
}
