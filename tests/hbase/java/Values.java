import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.phoenix.schema.types.PDataType;

/** The bytes that a user's Java would make of a value. */
public final class Values {
    private Values() {}

    /** As in a cell: Bytes.toBytes of each text, read as the hbulk type. */
    public static List<byte[]> cellForms(String type, List<String> texts) {
        List<byte[]> forms = new ArrayList<>();
        for (String text : texts) {
            forms.add(toBytes(parse(type, text)));
        }
        return forms;
    }

    /** As in a key that is a list: what Phoenix makes of each, with no separator. */
    public static List<byte[]> keyForms(String type, List<String> texts) {
        List<byte[]> forms = new ArrayList<>();
        for (String text : texts) {
            Object value = parse(type, text);
            forms.add(PDataType.fromLiteral(value).toBytes(value));
        }
        return forms;
    }

    private static Object parse(String type, String text) {
        switch (type) {
            case "text": return text;
            case "bool": return Boolean.valueOf(text);
            case "short": return Short.valueOf(text);
            case "int": return Integer.valueOf(text);
            case "long": return Long.valueOf(text);
            case "float": return Float.valueOf(text);
            case "double": return Double.valueOf(text);
            case "decimal": return new BigDecimal(text);
            case "timestamp": return Instant.parse(text).toEpochMilli();
            default: throw new IllegalArgumentException(type);
        }
    }

    private static byte[] toBytes(Object value) {
        if (value instanceof Boolean) return Bytes.toBytes((Boolean) value);
        if (value instanceof Short) return Bytes.toBytes((Short) value);
        if (value instanceof Integer) return Bytes.toBytes((Integer) value);
        if (value instanceof Long) return Bytes.toBytes((Long) value);
        if (value instanceof Float) return Bytes.toBytes((Float) value);
        if (value instanceof Double) return Bytes.toBytes((Double) value);
        if (value instanceof BigDecimal) return Bytes.toBytes((BigDecimal) value);
        return Bytes.toBytes((String) value);
    }
}
