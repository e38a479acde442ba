package hbulk;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.PathFilter;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.io.IOUtils;

/** Files to and from the file systems that Hadoop knows. */
final class Transfers {
    private static final int BUFFER_SIZE = 1 << 20;
    private static final PathFilter VISIBLE = path -> !path.getName().matches("(?s)[_.].*");
    private static final Queue<Callable<?>> TIDYING = new ConcurrentLinkedQueue<>();

    /** Where uploads go. It is removed at the end, unless it has been published. */
    private static Path folder;

    private Transfers() {}

    static Void tidy() throws Exception {
        for (Callable<?> step : TIDYING) {
            step.call();
        }
        return null;
    }

    static Path uploaded(String name) {
        return new Path(folder, new Path(null, null, name));
    }

    /** Without the checksum files that Hadoop would put beside local ones. */
    private static FileSystem systemOf(Path path) throws IOException {
        FileSystem system = path.getFileSystem(Bridge.conf);
        return system instanceof LocalFileSystem ? ((LocalFileSystem) system).getRaw() : system;
    }

    private static boolean isLocal(FileSystem system) {
        return system.getUri().getScheme().equals("file");
    }

    /** A client's configuration need not name HBase's root, whose default is a local folder. */
    private static FileSystem systemOfServers() throws IOException {
        FileSystem root = systemOf(new Path(Bridge.conf.get(HConstants.HBASE_DIR)));
        boolean distributed = Bridge.conf.getBoolean(HConstants.CLUSTER_DISTRIBUTED, false);
        return isLocal(root) && distributed ? systemOf(new Path("/")) : root;
    }

    /** The file system's client is about as slow to start as HBase's, so the two start together. */
    static boolean warmUp() throws IOException {
        return systemOfServers().exists(new Path("/"));
    }

    /** Takes the staging folder or "", and a name that no other load has while this one runs. */
    static void openStaging(Message in) throws IOException {
        String given = in.text();
        String prefix = "hbulk-" + in.text() + "-";
        FileSystem servers = systemOfServers();
        Path parent = new Path(given.isEmpty() ? Bridge.conf.get("hbase.fs.tmp.dir") : given);
        parent = parent.toUri().getScheme() == null ? servers.makeQualified(parent) : parent;
        try {
            FileSystem system = systemOf(parent);
            if (isLocal(system) && !isLocal(servers)) {
                throw new IOException("it is on this machine, but the servers read " + servers.getUri());
            }
            openFolder(new Path(parent, prefix + UUID.randomUUID()));
            // What was left by a bridge that was killed.
            for (FileStatus old : system.listStatus(parent, path -> path.getName().startsWith(prefix))) {
                if (!old.getPath().getName().equals(folder.getName())) {
                    system.delete(old.getPath(), true);
                }
            }
        } catch (IOException | IllegalArgumentException e) {
            throw new Bridge.Refusal("cannot stage files in " + parent + ": " + Bridge.explain(e)
                    + "; name another folder with --staging");
        }
    }

    /** For an output folder, which must be new: uploads go beside it until they are published. */
    static void reserve(Message in) throws IOException {
        Path out = new Path(in.text());
        out = systemOf(out).makeQualified(out);
        requireAbsent(out);
        openFolder(new Path(out.getParent(), "_hbulk-" + UUID.randomUUID()));
    }

    static void publish(Message in) throws IOException {
        Path out = new Path(in.text());
        FileSystem system = systemOf(out);
        system.create(uploaded("_SUCCESS")).close();
        requireAbsent(out);
        if (!system.rename(folder, out)) {
            throw new IOException("cannot rename " + folder + " to " + out);
        }
    }

    private static void requireAbsent(Path out) throws IOException {
        if (systemOf(out).exists(out)) {
            throw new IOException("the output folder " + out + " exists already");
        }
    }

    private static void openFolder(Path path) throws IOException {
        FileSystem system = systemOf(path);
        if (!system.mkdirs(path)) {
            throw new IOException("cannot create " + path);
        }
        folder = system.makeQualified(path);
        TIDYING.add(() -> system.delete(path, true));
    }

    /** Takes pairs of a local file and its name in the folder. */
    static void upload(Message in) throws Exception {
        FileSystem system = systemOf(folder);
        List<Callable<Void>> copies = new ArrayList<>();
        while (in.hasMore()) {
            File from = new File(in.text());
            Path to = uploaded(in.text());
            copies.add(() -> {
                try (InputStream source = new FileInputStream(from); OutputStream copy = system.create(to)) {
                    IOUtils.copyBytes(source, copy, BUFFER_SIZE);
                }
                if (system.getFileStatus(to).getLen() != from.length()) {
                    throw new IOException(to + " is not as long as " + from);
                }
                return null;
            });
        }
        runAll(copies);
    }

    /**
     * Takes a local folder to work in, and a path or pattern. Gives the files that it stands for, as
     * a MapReduce job would find them. A copy's name is that folder, then the original's whole URI.
     */
    static void download(Message in, Message out) throws Exception {
        String scratch = in.text();
        Path pattern = new Path(in.text());
        FileSystem system = systemOf(pattern);
        FileStatus[] matches = system.globStatus(pattern, VISIBLE);
        if (matches == null || matches.length == 0) {
            throw new Bridge.Refusal(system.makeQualified(pattern) + ": no such file or folder");
        }
        List<FileStatus> files = new ArrayList<>();
        collect(system, matches, files);
        if (isLocal(system)) {
            files.forEach(file -> out.add(file.getPath().toUri().getPath()));
            return;
        }
        File copies = Files.createTempDirectory(Paths.get(scratch), "hbulk-").toFile();
        TIDYING.add(() -> FileUtil.fullyDelete(copies));
        List<Callable<Void>> tasks = new ArrayList<>();
        for (FileStatus file : files) {
            URI uri = file.getPath().toUri();
            String name = copies + "/" + uri.getScheme() + "://"
                    + (uri.getAuthority() == null ? "" : uri.getAuthority()) + uri.getPath();
            out.add(name);
            tasks.add(() -> copyDown(system, file, new File(name)));
        }
        runAll(tasks);
    }

    private static void collect(FileSystem system, FileStatus[] entries, List<FileStatus> files)
            throws IOException {
        Arrays.sort(entries);
        for (FileStatus entry : entries) {
            if (entry.isDirectory()) {
                collect(system, system.listStatus(entry.getPath(), VISIBLE), files);
            } else {
                files.add(entry);
            }
        }
    }

    private static Void copyDown(FileSystem system, FileStatus from, File to) throws IOException {
        Files.createDirectories(to.toPath().getParent());
        try (InputStream source = system.open(from.getPath());
                OutputStream copy = Files.newOutputStream(to.toPath())) {
            IOUtils.copyBytes(source, copy, BUFFER_SIZE);
        }
        to.setLastModified(from.getModificationTime());
        return null;
    }

    /** Waits for all of them, and then throws the first failure. */
    static <T> List<T> runAll(List<Callable<T>> tasks) throws Exception {
        List<T> results = new ArrayList<>();
        for (Future<T> task : Bridge.POOL.invokeAll(tasks)) {
            results.add(task.get());
        }
        return results;
    }
}
