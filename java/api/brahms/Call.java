package brahms;

import gov.nasa.arc.brahms.vm.api.common.IActiveInstance;
import gov.nasa.arc.brahms.vm.api.common.IContext;
import gov.nasa.arc.brahms.vm.api.common.IModel;
import gov.nasa.arc.brahms.vm.api.common.IParameter;
import gov.nasa.arc.brahms.vm.api.components.IWorldState;
import gov.nasa.arc.brahms.vm.api.exceptions.ExternalException;
import java.util.List;
import java.util.Random;

/**
 * The call under way, with what the vendor's API lacks: chance, free choice and the run's seed.
 * These are not methods of {@code AbstractExternalActivity}, where they could clash with those of an existing activity.
 */
public abstract class Call implements IContext {
    private static volatile Call current;

    protected Call() {}

    public static Call current() {
        Call call = current;
        if (call == null) {
            throw new ExternalException("the Brahms API was used while no activity was being called");
        }
        return call;
    }

    /** For the host: makes this the call under way, or none if it is null. */
    protected static void enter(Call call) {
        current = call;
    }

    /** True with these odds, from 0 to 1. {@code verify} takes both sides, and knows the odds. */
    public abstract boolean chance(double odds);

    /** One of the options, as a free choice of the performer. {@code verify} takes each. */
    public abstract <T> T choose(List<T> options);

    /** A generator for this call, which the run's seed decides. {@code verify} refuses it. */
    public abstract Random random();

    /** Seconds from the start of the run. */
    public abstract long time();

    /** The name of the activity in the model. */
    public abstract String activity();

    public abstract IActiveInstance performer();

    public abstract IParameter parameter(String name);

    public abstract IWorldState facts();

    public abstract IModel model();

    /** The exception to throw for something that we lack. The call fails even if the activity catches it. */
    public abstract RuntimeException unsupported(String what);
}
