import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collections;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.hbase.thirdparty.com.google.gson.JsonArray;

/**
 * Lets the Python tests call any public static method of the classes in this folder.
 *
 * <p>A request is one line, ["Class.method", argument...], and its answer is one line, {"result":
 * value} or {"error": stack trace}. The process ends when its input does, even in the middle of a
 * call, so neither it nor the HBase inside it outlives the tests.
 */
public final class Judge {
    private Judge() {}

    public static void main(String[] args) throws Exception {
        PrintStream answers = new PrintStream(System.out, true, StandardCharsets.UTF_8);
        System.setOut(System.err); // Libraries print too.
        ExecutorService worker = Executors.newSingleThreadExecutor();
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8))
                .lines()
                .forEach(request -> worker.execute(() -> answers.println(answer(request))));
        Runtime.getRuntime().halt(0);
    }

    private static String answer(String request) {
        try {
            Object result = call(Wire.JSON.fromJson(request, JsonArray.class));
            return Wire.JSON.toJson(Collections.singletonMap("result", result));
        } catch (Throwable thrown) {
            StringWriter trace = new StringWriter();
            (thrown instanceof InvocationTargetException ? thrown.getCause() : thrown)
                    .printStackTrace(new PrintWriter(trace));
            return Wire.JSON.toJson(Collections.singletonMap("error", trace.toString()));
        }
    }

    private static Object call(JsonArray request) throws ReflectiveOperationException {
        String[] name = request.get(0).getAsString().split("\\.");
        int count = request.size() - 1;
        Method method = Arrays.stream(Class.forName(name[0]).getMethods())
                .filter(m -> m.getName().equals(name[1]) && m.getParameterCount() == count)
                .findFirst()
                .orElseThrow(() -> new NoSuchMethodException(request.get(0) + " of " + count));
        Type[] types = method.getGenericParameterTypes();
        Object[] arguments = new Object[count];
        Arrays.setAll(arguments, i -> Wire.JSON.fromJson(request.get(i + 1), types[i]));
        return method.invoke(null, arguments);
    }
}
