package brahms.host;

import brahms.Call;
import gov.nasa.arc.brahms.vm.api.common.IActiveInstance;
import gov.nasa.arc.brahms.vm.api.common.IModel;
import gov.nasa.arc.brahms.vm.api.common.IParameter;
import gov.nasa.arc.brahms.vm.api.components.IWorldState;
import gov.nasa.arc.brahms.vm.api.exceptions.ExternalException;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** One call, from its message to its reply. An activity's own threads may use it until then. */
final class HostedCall extends Call {
    private final Wire wire;
    private final Run run;
    private final Map<?, ?> message;
    private final Map<String, Parameter> parameters = new LinkedHashMap<>();
    private Random random;
    private Throwable failure;
    private boolean over;

    HostedCall(Wire wire, Run run, Map<?, ?> message) {
        this.wire = wire;
        this.run = run;
        this.message = message;
        ((Map<?, ?>) message.get("args")).forEach((name, json) -> parameters.put((String) name, new Parameter(this, (String) name, json)));
    }

    /** Concepts outlive a call, in static fields, so they ask for the one under way. */
    static HostedCall now() {
        return (HostedCall) current();
    }

    void serve() {
        enter(this);
        try {
            run.constructor((String) message.get("class")).newInstance().doActivity();
        } catch (InvocationTargetException thrown) {
            fail(thrown.getCause());
        } catch (Throwable thrown) {
            fail(thrown);
        }
        enter(null);
        System.out.flush();
        System.err.flush();
        synchronized (this) {
            send(failure == null ? Json.object("type", "done") : Json.object("type", "error", "message", Run.describe(failure)));
            over = true;
        }
    }

    /** Makes the call fail with its first such fault. Activities often catch every exception, and go on with half a result. */
    synchronized <T extends Throwable> T fail(T fault) {
        failure = failure == null ? fault : failure;
        return fault;
    }

    synchronized void send(Map<String, Object> effect) {
        if (over) {
            throw new ExternalException("the call of `" + activity() + "` is over");
        }
        wire.send(effect);
    }

    synchronized Object ask(Object... fields) {
        send(Json.object(fields));
        Map<?, ?> reply = wire.receive();
        if (reply.get("type").equals("refusal")) {
            throw new ExternalException((String) reply.get("message"));
        }
        return reply.get("value");
    }

    Concept concept(Object json) {
        return run.concept((Map<?, ?>) json);
    }

    @Override
    public boolean chance(double odds) {
        return (Boolean) ask("type", "chance", "odds", Value.json(odds));
    }

    @Override
    public <T> T choose(List<T> options) {
        // A trace keeps the name, so it must be the same in each process, which an object's `toString` need not be.
        List<String> names = new ArrayList<>();
        for (T option : options) {
            boolean plain = option instanceof String || option instanceof Number || option instanceof Boolean || option instanceof Enum;
            String name = option instanceof Concept ? ((Concept) option).name : plain ? option.toString() : "";
            names.add(name.isEmpty() || names.contains(name) ? name + "#" + names.size() : name);
        }
        return options.get(((Long) ask("type", "choose", "options", names)).intValue());
    }

    @Override
    public synchronized Random random() {
        random = random == null ? new Random((Long) ask("type", "seed")) : random;
        return random;
    }

    @Override
    public long time() {
        return (Long) (message.get("time") != null ? message.get("time") : ask("type", "time"));
    }

    @Override
    public String activity() {
        return (String) message.get("activity");
    }

    @Override
    public IActiveInstance performer() {
        return (IActiveInstance) concept(message.get("performer"));
    }

    @Override
    public IParameter parameter(String name) {
        if (!parameters.containsKey(name)) {
            throw new ExternalException("`" + activity() + "` has no parameter `" + name + "`; it has " + parameters.keySet());
        }
        return parameters.get(name);
    }

    @Override
    public IWorldState facts() {
        return World.INSTANCE;
    }

    @Override
    public IModel model() {
        return World.INSTANCE;
    }

    @Override
    public RuntimeException unsupported(String what) {
        return fail(new UnsupportedOperationException(what + " is not supported"));
    }
}
