package brahms.host;

import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.Map;

/** The two pipes to brahms. When either closes, the host exits. */
final class Wire {
    private final BufferedReader in;
    private final Writer out;

    Wire() throws IOException {
        in = new BufferedReader(new InputStreamReader(new FileInputStream("/dev/fd/3"), StandardCharsets.UTF_8));
        out = new BufferedWriter(new OutputStreamWriter(new FileOutputStream("/dev/fd/4"), StandardCharsets.UTF_8));
    }

    /** Queues a message, which leaves by the next {@code receive} at the latest. */
    void send(Map<String, Object> message) {
        StringBuilder line = new StringBuilder();
        Json.write(message, line);
        try {
            out.append(line.append('\n'));
        } catch (IOException closed) {
            System.exit(0);
        }
    }

    Map<?, ?> receive() {
        String line;
        try {
            out.flush();
            line = in.readLine();
        } catch (IOException closed) {
            line = null;
        }
        if (line == null) {
            System.exit(0);
        }
        return Json.parse(line);
    }
}
