package brahms.host;

import gov.nasa.arc.brahms.vm.api.common.IAgent;
import gov.nasa.arc.brahms.vm.api.common.IArea;
import gov.nasa.arc.brahms.vm.api.common.IClass;
import gov.nasa.arc.brahms.vm.api.common.IConcept;
import gov.nasa.arc.brahms.vm.api.common.IGroup;
import gov.nasa.arc.brahms.vm.api.common.IObject;
import gov.nasa.arc.brahms.vm.api.exceptions.ExternalException;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A concept, as an instance of the interface for its kind, since activities cast and test for those. */
class Concept implements IConcept {
    /** As brahms sent it. */
    final Map<?, ?> json;

    /** The name in the protocol, which is short where that is unique. */
    final String name;

    Concept(Map<?, ?> json) {
        this.json = json;
        name = (String) json.get("concept");
    }

    static Concept of(Map<?, ?> json) {
        switch ((String) json.get("kind")) {
            case "agent":
                return new Agent(json);
            case "object":
                return new Instance(json);
            case "group":
                return new Group(json);
            case "class":
                return new ObjectClass(json);
            case "area":
                return new Area(json);
            default:
                return new Concept(json);
        }
    }

    static String name(IConcept concept) {
        return ((Concept) Objects.requireNonNull(concept, "the concept is null")).name;
    }

    /** What brahms knows of the concept of this name. */
    static Map<?, ?> lookUp(String name) {
        Object found = HostedCall.now().ask("type", "concept", "name", name);
        if (found == null) {
            throw new ExternalException("there is no concept `" + name + "`");
        }
        return (Map<?, ?>) found;
    }

    final boolean descendsFrom(IConcept type) {
        String wanted = name(type);
        return ((List<?>) lookUp(name).get("ancestors")).stream().anyMatch(each -> HostedCall.now().concept(each).name.equals(wanted));
    }

    @Override
    public final String getName() {
        return json.containsKey("qualified") ? (String) json.get("qualified") : name;
    }

    @Override
    public final String toString() {
        return getName();
    }

    @Override
    public final boolean equals(Object other) {
        return this == other;
    }

    /** By name, so that a hash table of concepts has the same order in each run. */
    @Override
    public final int hashCode() {
        return name.hashCode();
    }

    private static final class Agent extends Performer implements IAgent {
        Agent(Map<?, ?> json) {
            super(json);
        }

        @Override
        public boolean isMemberOf(IGroup group) {
            return descendsFrom(group);
        }
    }

    private static final class Instance extends Performer implements IObject {
        Instance(Map<?, ?> json) {
            super(json);
        }

        @Override
        public boolean isInstanceOf(IClass type) {
            return descendsFrom(type);
        }
    }

    private static final class Group extends Concept implements IGroup {
        Group(Map<?, ?> json) {
            super(json);
        }
    }

    private static final class ObjectClass extends Concept implements IClass {
        ObjectClass(Map<?, ?> json) {
            super(json);
        }
    }

    private static final class Area extends Concept implements IArea {
        Area(Map<?, ?> json) {
            super(json);
        }
    }
}
