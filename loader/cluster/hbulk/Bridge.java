package hbulk;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.InvocationTargetException;
import java.util.EnumSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.ClusterMetrics;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.util.GenericOptionsParser;

/**
 * Does for hbulk what only HBase's own client can. It is Java 8, on API that HBase 2.0 to 3.0 share.
 *
 * <p>Its arguments are Hadoop's generic options. Requests come on standard input, and each starts
 * with the name of an operation. Answers go to descriptor 3, where no start script, logger or
 * garbage collector writes. The process ends when its input does, even in the middle of a request,
 * so nothing goes on loading after hbulk has died.
 */
public final class Bridge {
    /** The user has asked for something that cannot be. */
    static final class Refusal extends IOException {
        private static final long serialVersionUID = 1;

        Refusal(String message) {
            super(message);
        }
    }

    private static final int TIDYING_SECONDS = 20;

    static final ExecutorService POOL = Executors.newFixedThreadPool(8);
    static Configuration conf;
    static Connection connection;
    static Admin admin;

    private Bridge() {}

    public static void main(String[] args) throws Exception {
        OutputStream answers = new FileOutputStream("/dev/fd/3");
        DataInputStream requests = new DataInputStream(new BufferedInputStream(System.in));
        ExecutorService worker = Executors.newSingleThreadExecutor();
        try {
            conf = new GenericOptionsParser(HBaseConfiguration.create(), args).getConfiguration();
            while (true) {
                Message request = Message.read(requests);
                worker.submit(() -> answer(request, answers));
            }
        } catch (Throwable end) {
            if (conf == null) {
                end.printStackTrace();
            }
            worker.shutdownNow();
            POOL.shutdownNow();
            Executors.newSingleThreadExecutor().submit(Transfers::tidy)
                    .get(TIDYING_SECONDS, TimeUnit.SECONDS);
        } finally {
            Runtime.getRuntime().halt(0);
        }
    }

    private static Void answer(Message request, OutputStream answers) throws IOException {
        byte[] packed;
        try {
            Message answer = new Message().add("ok");
            perform(request, answer);
            packed = answer.packed();
        } catch (Throwable thrown) {
            Throwable cause = unwrap(thrown);
            packed = cause instanceof Refusal
                    ? new Message().add("refused").add(cause.getMessage()).packed()
                    : new Message().add("failed").add(explain(cause)).packed();
        }
        Message.write(answers, packed);
        return null;
    }

    private static void perform(Message in, Message out) throws Exception {
        String operation = in.text();
        switch (operation) {
            case "connect": connect(out); break;
            case "settings": conf.getValByRegex(in.text()).forEach((k, v) -> out.add(k).add(v)); break;
            case "codec": Tables.codec(in, out); break;
            case "describe": Tables.describe(in, out); break;
            case "create": Tables.create(in); break;
            case "mark": Marks.make(in, out); break;
            case "recognise": Marks.recognise(in, out); break;
            case "scan": Rows.scan(in, out); break;
            case "rows": Rows.fetch(in, out); break;
            case "written": Rows.written(in, out); break;
            case "download": Transfers.download(in, out); break;
            case "reserve": Transfers.reserve(in); break;
            case "staging": Transfers.openStaging(in); break;
            case "upload": Transfers.upload(in); break;
            case "publish": Transfers.publish(in); break;
            case "load": BulkLoad.run(in, out); break;
            default: throw new IllegalArgumentException(operation);
        }
    }

    /** Gives the cluster's id. Left to itself, the client would try for many minutes. */
    private static void connect(Message out) throws Exception {
        long patience = conf.getLong(HConstants.HBASE_RPC_TIMEOUT_KEY, HConstants.DEFAULT_HBASE_RPC_TIMEOUT);
        POOL.submit(Transfers::warmUp);
        try {
            out.add(POOL.submit(() -> {
                connection = ConnectionFactory.createConnection(conf);
                admin = connection.getAdmin();
                return admin.getClusterMetrics(EnumSet.of(ClusterMetrics.Option.CLUSTER_ID)).getClusterId();
            }).get(patience, TimeUnit.MILLISECONDS));
        } catch (TimeoutException e) {
            throw new IOException(String.format("HBase did not answer in %d s (ZooKeeper: %s, port %s)",
                    patience / 1000, conf.get(HConstants.ZOOKEEPER_QUORUM),
                    conf.get(HConstants.ZOOKEEPER_CLIENT_PORT)));
        }
    }

    private static Throwable unwrap(Throwable thrown) {
        boolean wraps = thrown instanceof ExecutionException || thrown instanceof InvocationTargetException;
        return wraps ? unwrap(thrown.getCause()) : thrown;
    }

    /** The first line of each cause that adds something. A server's errors hold whole stack traces. */
    static String explain(Throwable thrown) {
        StringBuilder text = new StringBuilder();
        for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
            String line = String.valueOf(cause.getMessage()).split("\n", 2)[0];
            if (text.indexOf(line) < 0) {
                text.append(cause == thrown ? "" : ": ")
                        .append(cause.getClass() == IOException.class ? "" : cause.getClass().getSimpleName() + ": ")
                        .append(line);
            }
        }
        return text.toString();
    }
}
