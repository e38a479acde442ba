import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionInputStream;
import org.apache.hadoop.io.compress.CompressionOutputStream;
import org.apache.hadoop.io.compress.Compressor;
import org.apache.hadoop.io.compress.Decompressor;

/**
 * A stand-in for Hadoop's ZStandardCodec, whose native library no jar carries. Like that codec, it
 * streams each block as one zstd frame that does not state its size, with nothing around it.
 */
public final class StreamZstdCodec extends Configured implements CompressionCodec {
    private static final class Writer extends CompressionOutputStream {
        private ZstdOutputStreamNoFinalizer frame;

        Writer(OutputStream out) {
            super(out);
        }

        private ZstdOutputStreamNoFinalizer frame() throws IOException {
            if (frame == null) {
                frame = new ZstdOutputStreamNoFinalizer(out);
            }
            return frame;
        }

        @Override
        public void write(int b) throws IOException {
            frame().write(b);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            frame().write(bytes, offset, length);
        }

        @Override
        public void finish() throws IOException {
            frame().closeWithoutClosingParentStream();
            frame = null;
        }

        @Override
        public void resetState() {}
    }

    private static final class Reader extends CompressionInputStream {
        Reader(InputStream compressed) throws IOException {
            super(new ZstdInputStreamNoFinalizer(compressed));
        }

        @Override
        public int read() throws IOException {
            return in.read();
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            return in.read(bytes, offset, length);
        }

        @Override
        public void resetState() {}
    }

    @Override
    public CompressionOutputStream createOutputStream(OutputStream out) {
        return new Writer(out);
    }

    @Override
    public CompressionOutputStream createOutputStream(OutputStream out, Compressor unused) {
        return new Writer(out);
    }

    @Override
    public CompressionInputStream createInputStream(InputStream in) throws IOException {
        return new Reader(in);
    }

    @Override
    public CompressionInputStream createInputStream(InputStream in, Decompressor unused)
            throws IOException {
        return new Reader(in);
    }

    @Override
    public String getDefaultExtension() {
        return ".zst";
    }

    // The streams hold all the state, so there is nothing for Hadoop to pool.

    @Override
    public Class<? extends Compressor> getCompressorType() {
        return null;
    }

    @Override
    public Compressor createCompressor() {
        return null;
    }

    @Override
    public Class<? extends Decompressor> getDecompressorType() {
        return null;
    }

    @Override
    public Decompressor createDecompressor() {
        return null;
    }
}
