import java.io.IOException;
import java.util.Base64;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.PrivateCellUtil;
import org.apache.hbase.thirdparty.com.google.gson.Gson;
import org.apache.hbase.thirdparty.com.google.gson.GsonBuilder;
import org.apache.hbase.thirdparty.com.google.gson.ToNumberPolicy;
import org.apache.hbase.thirdparty.com.google.gson.TypeAdapter;
import org.apache.hbase.thirdparty.com.google.gson.stream.JsonReader;
import org.apache.hbase.thirdparty.com.google.gson.stream.JsonWriter;

/**
 * JSON for what JSON lacks; judge.py has the other half. Binary parts are in base64.
 *
 * <pre>
 * {"$bytes": "..."}
 * {"$cell": [row, family, qualifier, timestamp, type, value, tags]}
 * </pre>
 */
final class Wire {
    static final Gson JSON = new GsonBuilder()
            .registerTypeAdapter(byte[].class, new BytesAdapter().nullSafe())
            .registerTypeHierarchyAdapter(Cell.class, new CellAdapter().nullSafe())
            .setObjectToNumberStrategy(ToNumberPolicy.LONG_OR_DOUBLE)
            .serializeNulls()
            .serializeSpecialFloatingPointValues()
            .disableHtmlEscaping()
            .create();

    private Wire() {}

    private static String encode(byte[] bytes) {
        return Base64.getEncoder().encodeToString(bytes);
    }

    private static byte[] nextBytes(JsonReader in) throws IOException {
        return Base64.getDecoder().decode(in.nextString());
    }

    private static final class BytesAdapter extends TypeAdapter<byte[]> {
        @Override
        public void write(JsonWriter out, byte[] bytes) throws IOException {
            out.beginObject().name("$bytes").value(encode(bytes)).endObject();
        }

        @Override
        public byte[] read(JsonReader in) throws IOException {
            in.beginObject();
            in.nextName();
            byte[] bytes = nextBytes(in);
            in.endObject();
            return bytes;
        }
    }

    private static final class CellAdapter extends TypeAdapter<Cell> {
        @Override
        public void write(JsonWriter out, Cell cell) throws IOException {
            out.beginObject().name("$cell").beginArray()
                    .value(encode(CellUtil.cloneRow(cell)))
                    .value(encode(CellUtil.cloneFamily(cell)))
                    .value(encode(CellUtil.cloneQualifier(cell)))
                    .value(cell.getTimestamp())
                    .value(cell.getType().name())
                    .value(encode(CellUtil.cloneValue(cell)))
                    .value(encode(PrivateCellUtil.cloneTags(cell)))
                    .endArray().endObject();
        }

        @Override
        public Cell read(JsonReader in) throws IOException {
            in.beginObject();
            in.nextName();
            in.beginArray();
            Cell cell = new KeyValue(nextBytes(in), nextBytes(in), nextBytes(in), in.nextLong(),
                    KeyValue.Type.valueOf(in.nextString()), nextBytes(in), nextBytes(in));
            in.endArray();
            in.endObject();
            return cell;
        }
    }
}
