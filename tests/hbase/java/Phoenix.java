import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.Date;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Time;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.phoenix.util.DateUtil;
import org.apache.phoenix.util.PhoenixRuntime;

/** What the tests of Phoenix tables need beyond plain SQL. */
public final class Phoenix {
    private Phoenix() {}

    /**
     * UPSERTs rows of text, in which an array is a list, and gives the places of those it took. A
     * row whose key came before is passed over, since an immutable table cannot take it.
     */
    public static List<Integer> upsert(String table, List<String> columns, List<String> types,
            List<List<Object>> rows) throws SQLException {
        Connection connection = Sql.connection();
        Set<byte[]> keys = new TreeSet<>(Bytes.BYTES_COMPARATOR);
        List<Integer> taken = new ArrayList<>();
        String marks = String.join(",", Collections.nCopies(columns.size(), "?"));
        String sql = "UPSERT INTO %s (%s) VALUES (%s)"
                .formatted(table, String.join(",", columns), marks);
        for (int at = 0; at < rows.size(); at++) {
            upsert(sql, types, rows.get(at));
            var pending = PhoenixRuntime.getUncommittedDataIterator(connection).next();
            if (keys.add(CellUtil.cloneRow(pending.getSecond().get(0)))) {
                taken.add(at);
            }
            connection.rollback();
        }
        for (int at : taken) {
            upsert(sql, types, rows.get(at));
        }
        connection.commit();
        return taken;
    }

    /** A query's rows as sqlline's JSON has them. */
    public static List<Map<String, Object>> export(String query) throws SQLException {
        List<Map<String, Object>> rows = new ArrayList<>();
        try (PreparedStatement statement = Sql.connection().prepareStatement(query);
                ResultSet result = statement.executeQuery()) {
            while (result.next()) {
                Map<String, Object> row = new LinkedHashMap<>();
                for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                    Object value = result.getObject(i);
                    boolean plain = value instanceof Number || value instanceof Boolean;
                    String name = result.getMetaData().getColumnName(i);
                    row.put(name, plain ? value : result.getString(i));
                }
                rows.add(row);
            }
        }
        return rows;
    }

    private static void upsert(String sql, List<String> types, List<Object> row)
            throws SQLException {
        try (PreparedStatement statement = Sql.connection().prepareStatement(sql)) {
            for (int i = 0; i < types.size(); i++) {
                statement.setObject(i + 1, valueOf(types.get(i), row.get(i)));
            }
            statement.executeUpdate();
        }
    }

    private static Object valueOf(String type, Object given) throws SQLException {
        if (given instanceof List<?> texts) {
            Object[] elements = new Object[texts.size()];
            for (int i = 0; i < elements.length; i++) {
                elements[i] = valueOf(type, texts.get(i));
            }
            return Sql.connection().createArrayOf(type, elements);
        }
        String text = (String) given;
        return text == null ? null : switch (type.replace("UNSIGNED_", "")) {
            case "BOOLEAN" -> Boolean.valueOf(text);
            case "TINYINT" -> Byte.valueOf(text);
            case "SMALLINT" -> Short.valueOf(text);
            case "INTEGER", "INT" -> Integer.valueOf(text);
            case "BIGINT", "LONG" -> Long.valueOf(text);
            case "FLOAT" -> Float.valueOf(text);
            case "DOUBLE" -> Double.valueOf(text);
            case "DECIMAL" -> new BigDecimal(text);
            case "DATE" -> new Date(DateUtil.parseTimestamp(text).getTime());
            case "TIME" -> new Time(DateUtil.parseTimestamp(text).getTime());
            case "TIMESTAMP" -> DateUtil.parseTimestamp(text);
            case "BINARY", "VARBINARY" -> Base64.getDecoder().decode(text);
            default -> text;
        };
    }
}
