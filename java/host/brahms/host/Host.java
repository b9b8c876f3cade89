package brahms.host;

import gov.nasa.arc.brahms.vm.api.exceptions.ExternalException;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Serves the activities on a classpath, one entry to an argument, by the protocol in docs/protocol.md. */
public final class Host {
    private Host() {}

    public static void main(String[] entries) throws IOException {
        Wire wire = new Wire();
        List<?> classes = (List<?>) wire.receive().get("classes");
        Run run;
        try {
            run = new Run(Run.classpath(entries));
            wire.send(Json.object("type", "ready", "protocol", 1, "resets", true, "activities", run.served(classes)));
        } catch (ExternalException problem) {
            wire.send(Json.object("type", "error", "message", problem.getMessage()));
            wire.receive();
            return;
        }
        while (true) {
            Map<?, ?> message = wire.receive();
            if (message.get("type").equals("reset")) {
                run = run.next();
            } else {
                new HostedCall(wire, run, message).serve();
            }
        }
    }
}
