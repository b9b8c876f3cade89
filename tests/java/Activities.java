// Small activities for tests/e2e/java.rs. The model passes each the number `n`, and an unbound `out`.

import brahms.Call;
import brahms.Pure;
import gov.nasa.arc.brahms.vm.api.JAPI;
import gov.nasa.arc.brahms.vm.api.common.IAgent;
import gov.nasa.arc.brahms.vm.api.common.IConcept;
import gov.nasa.arc.brahms.vm.api.common.IContext;
import gov.nasa.arc.brahms.vm.api.common.IObject;
import gov.nasa.arc.brahms.vm.api.common.IParameter;
import gov.nasa.arc.brahms.vm.api.exceptions.ExternalException;
import gov.nasa.arc.brahms.vm.api.jac.AbstractExternalActivity;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.function.Supplier;

/** Uses each family of methods, and prints what it finds. */
class Tour extends AbstractExternalActivity {
    public void doActivity() {
        IContext c = getContext();
        IAgent cart = (IAgent) getPerformedBy();
        IObject crate = (IObject) cart.getBeliefAttributeConcept(cart, "load", c);
        var model = JAPI.getModel();
        var facts = JAPI.getWorldState();
        show("names", () -> List.of(getName(), cart.getName(), Call.current().time()));
        show("same", () -> crate == model.getObject("Crate") && crate == model.getConcept("depot.Crate"));
        show("types", () -> List.of(crate.isInstanceOf(model.getClass("Box")), crate.isInstanceOf(model.getClass("Barrel"))));
        show("contents", () -> List.of(getParameter("n").getContentType() == IParameter.INT, getParameter("out").getContentType() == IParameter.VARIABLE));
        show("map", () -> cart.getBeliefAttributeMap(cart, "stops", false, c));
        show("whole map", () -> cart.getBeliefAttributeMap(cart, "stops", true, c));
        show("relation", () -> cart.getBeliefRelationConcepts(cart, "tows", c));
        show("any", () -> List.of(cart.hasBeliefAttributeAnyValue(cart, "stops", false, c), cart.hasBeliefAttributeAnyValue(cart, "got", true, c)));
        show("absent", () -> cart.getBeliefAttributeInt(cart, "got", c));
        show("mistyped", () -> cart.getBeliefAttributeInt(cart, "load", c));
        show("unbound", () -> getParameterInt("out"));
        show("no parameter", () -> getParameterInt("m"));

        crate.setBeliefAttributeDouble(crate, "weight", crate.getBeliefAttributeDouble(crate, "weight", c) + 0.2, c);
        facts.setFactAttributeDouble(crate, "weight", Double.MAX_VALUE, c);
        facts.setFactAttributeString(crate, "label", "\"caf\u00e9\"\\\n\ud83d\ude80", c);
        cart.setBeliefAttributeJava(cart, "stops", 11, 1L << 40, c);
        cart.removeBeliefRelationConcept(cart, "tows", crate, c);
        cart.addBeliefRelationConcept(cart, "tows", model.getObject("Case"), c);
        cart.retractBeliefAttribute(cart, "load", c);
        setParameterInt("out", getParameterInt("n") + 1);
        show("own writes", () -> List.of(
                facts.getFactAttributeString(crate, "label").equals("\"caf\u00e9\"\\\n\ud83d\ude80"),
                facts.getFactAttributeDouble(crate, "weight"),
                cart.getBeliefRelationConcepts(cart, "tows", c),
                getParameterInt("out")));
    }

    private static void show(String what, Supplier<Object> found) {
        try {
            System.out.println(what + ": " + found.get());
        } catch (ExternalException thrown) {
            System.out.println(what + ": " + thrown.getClass().getSimpleName() + ": " + thrown.getMessage());
        }
    }
}

class Tally {
    static int calls;
}

/** Gives 1 only if nothing is left of an earlier run. */
class Count extends AbstractExternalActivity {
    public void doActivity() {
        setParameterInt("out", ++Tally.calls + Integer.getInteger("tally", 0));
        System.setProperty("tally", "1");
    }
}

class Roll extends AbstractExternalActivity {
    public void doActivity() {
        setParameterInt("out", Call.current().random().nextInt(1000000));
    }
}

@Pure
class PureRoll extends Roll {}

@Pure
class Gamble extends AbstractExternalActivity {
    public void doActivity() {
        Call call = Call.current();
        setParameterInt("out", call.chance(call.choose(List.of(0.25, 0.5))) ? 1 : 0);
    }
}

class HeirOfGamble extends Gamble {}

class Print extends AbstractExternalActivity {
    public void doActivity() {
        System.out.println("{\"type\":\"done\"}");
        new PrintStream(new FileOutputStream(FileDescriptor.out), true).println("{\"type\":\"error\",\"message\":\"no\"}");
        System.err.println("x".repeat(200000));
        System.out.print("no newline");
        setParameterInt("out", 1);
    }
}

class Raise extends AbstractExternalActivity {
    public void doActivity() {
        try {
            Integer.parseInt("seven");
        } catch (NumberFormatException cause) {
            throw new IllegalStateException("flat battery", cause);
        }
    }
}

class Exit extends AbstractExternalActivity {
    public void doActivity() {
        System.exit(7);
    }
}

class Hang extends AbstractExternalActivity {
    public void doActivity() {
        System.out.println("pid " + ProcessHandle.current().pid());
        while (true) {
            java.util.concurrent.locks.LockSupport.park();
        }
    }
}

class WrongType extends AbstractExternalActivity {
    public void doActivity() {
        setParameterString("out", "seven");
    }
}

class Lacking extends AbstractExternalActivity {
    public void doActivity() {
        try {
            getVMController().getClock().getActualTime();
        } catch (Exception swallowed) {
            setParameterInt("out", 1);
        }
    }
}

class NotFinite extends AbstractExternalActivity {
    public void doActivity() {
        IConcept crate = JAPI.getModel().getObject("Crate");
        try {
            setBeliefAttributeDouble(crate, "weight", Double.NaN);
        } catch (Exception swallowed) {
            setParameterInt("out", 1);
        }
    }
}
