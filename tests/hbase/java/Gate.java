import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.coprocessor.ObserverContext;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessor;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessorEnvironment;
import org.apache.hadoop.hbase.coprocessor.RegionObserver;
import org.apache.hadoop.hbase.util.Pair;

/** Watches bulk loads from inside the server, and can hold one up at a chosen region. */
public final class Gate implements RegionCoprocessor, RegionObserver {
    private static final List<String> PATHS = new CopyOnWriteArrayList<>();
    private static volatile Hold hold;
    private static Hold awaited = new Hold();

    private static final class Hold {
        String table;
        byte[] row;
        final CompletableFuture<Void> reached = new CompletableFuture<>();
        final CompletableFuture<Boolean> admitted = new CompletableFuture<>();
    }

    /** Holds up the next load into the region of that row. */
    public static void close(String table, byte[] row) {
        Hold next = new Hold();
        next.table = table;
        next.row = row;
        hold = next;
    }

    public static void awaitLoad() throws Exception {
        awaited = hold;
        awaited.reached.get(120, TimeUnit.SECONDS);
    }

    /** The load that was held up goes on, or fails. Later ones pass. */
    public static void open(boolean admit) {
        awaited.admitted.complete(admit);
    }

    /** The files that servers were asked to load since the last call. */
    public static List<String> takePaths() {
        List<String> paths = List.copyOf(PATHS);
        PATHS.clear();
        return paths;
    }

    @Override
    public Optional<RegionObserver> getRegionObserver() {
        return Optional.of(this);
    }

    @Override
    public void preBulkLoadHFile(ObserverContext<RegionCoprocessorEnvironment> context,
            List<Pair<byte[], String>> files) throws IOException {
        files.forEach(file -> PATHS.add(file.getSecond()));
        RegionInfo region = context.getEnvironment().getRegionInfo();
        Hold now = hold;
        if (now != null && region.getTable().getNameAsString().equals(now.table)
                && region.containsRow(now.row) && now.reached.complete(null)
                && !now.admitted.join()) {
            throw new DoNotRetryIOException("the gate is shut");
        }
    }
}
