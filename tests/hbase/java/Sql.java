import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.HConstants;

/** Phoenix on the running server. The first call makes its system tables, which takes a while. */
public final class Sql {
    private static Connection connection;

    private Sql() {}

    /** Runs the statements, commits, and gives the last one's rows as Phoenix spells them. */
    public static List<String[]> run(List<String> statements) throws SQLException {
        List<String[]> rows = List.of();
        for (String sql : statements) {
            try (Statement statement = connection().createStatement()) {
                rows = statement.execute(sql) ? rowsOf(statement.getResultSet()) : List.of();
            }
        }
        connection().commit();
        return rows;
    }

    static Connection connection() throws SQLException {
        if (connection == null) {
            connection = DriverManager.getConnection("jdbc:phoenix+zk:127.0.0.1\\:"
                    + Server.CONF.get(HConstants.ZOOKEEPER_CLIENT_PORT));
        }
        return connection;
    }

    private static List<String[]> rowsOf(ResultSet result) throws SQLException {
        List<String[]> rows = new ArrayList<>();
        while (result.next()) {
            String[] row = new String[result.getMetaData().getColumnCount()];
            for (int i = 0; i < row.length; i++) {
                row[i] = result.getString(i + 1);
            }
            rows.add(row);
        }
        return rows;
    }
}
