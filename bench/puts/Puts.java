import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.BufferedMutatorParams;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.util.Bytes;

/** Loads a CSV file by batched Puts, on every core. Arguments: TABLE FILE QUALIFIER,... */
public final class Puts {
    private static final byte[] FAMILY = Bytes.toBytes("d");

    private Puts() {}

    public static void main(String[] args) throws IOException {
        byte[][] qualifiers = Arrays.stream(args[2].split(",")).map(Bytes::toBytes).toArray(byte[][]::new);
        var batches = new BufferedMutatorParams(TableName.valueOf(args[0])).writeBufferSize(8 << 20);
        try (Connection connection = ConnectionFactory.createConnection(HBaseConfiguration.create());
                BufferedMutator table = connection.getBufferedMutator(batches);
                Stream<String> lines = Files.lines(Path.of(args[1]))) {
            lines.parallel().forEach(line -> {
                String[] fields = line.split(",", -1);
                Put put = new Put(Bytes.toBytes(fields[0]));
                for (int i = 0; i < qualifiers.length; i++) {
                    put.addColumn(FAMILY, qualifiers[i], Bytes.toBytes(fields[i + 1]));
                }
                try {
                    table.mutate(put);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
        }
    }
}
