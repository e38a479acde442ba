package hbulk;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.util.Bytes;

/** A queue of binary words, in the form that ../words.h describes. */
final class Message {
    private final Deque<byte[]> words = new ArrayDeque<>();

    static Message of(byte[] packed) {
        Message message = new Message();
        for (int at = 0; at < packed.length; ) {
            int start = at + Integer.BYTES;
            at = start + Bytes.toInt(packed, at);
            message.add(Arrays.copyOfRange(packed, start, at));
        }
        return message;
    }

    static Message read(DataInputStream in) throws IOException {
        byte[] packed = new byte[in.readInt()];
        in.readFully(packed);
        return of(packed);
    }

    byte[] packed() throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        for (byte[] word : words) {
            write(out, word);
        }
        return out.toByteArray();
    }

    static void write(OutputStream out, byte[] word) throws IOException {
        out.write(Bytes.toBytes(word.length));
        out.write(word);
    }

    Message add(byte[] word) {
        words.add(word);
        return this;
    }

    Message add(String text) {
        return add(Bytes.toBytes(text));
    }

    Message add(long number) {
        return add(Bytes.toBytes(number));
    }

    Message add(boolean flag) {
        return add(flag ? 1 : 0);
    }

    boolean hasMore() {
        return !words.isEmpty();
    }

    byte[] bytes() {
        return words.remove();
    }

    String text() {
        return Bytes.toString(bytes());
    }

    long number() {
        return Bytes.toLong(bytes());
    }

    int integer() {
        return Math.toIntExact(number());
    }

    TableName table() {
        return TableName.valueOf(text());
    }
}
