package brahms.host;

import gov.nasa.arc.brahms.vm.api.common.IAgent;
import gov.nasa.arc.brahms.vm.api.common.IArea;
import gov.nasa.arc.brahms.vm.api.common.IClass;
import gov.nasa.arc.brahms.vm.api.common.IConcept;
import gov.nasa.arc.brahms.vm.api.common.IContext;
import gov.nasa.arc.brahms.vm.api.common.IGroup;
import gov.nasa.arc.brahms.vm.api.common.IModel;
import gov.nasa.arc.brahms.vm.api.common.IObject;
import gov.nasa.arc.brahms.vm.api.components.IWorldState;
import gov.nasa.arc.brahms.vm.api.exceptions.InvalidTypeException;
import java.util.List;
import java.util.Map;

/** The model's concepts, and the facts. */
final class World implements IModel, IWorldState {
    static final World INSTANCE = new World();

    private final Store store = new Store(null);

    private World() {}

    private static <T> T find(String name, Class<T> type, String kind) {
        Concept concept = HostedCall.now().concept(Concept.lookUp(name));
        if (!type.isInstance(concept)) {
            throw new InvalidTypeException("`" + name + "` is not " + kind);
        }
        return type.cast(concept);
    }

    @Override
    public IConcept getConcept(String name) {
        return find(name, IConcept.class, "a concept");
    }

    @Override
    public IAgent getAgent(String name) {
        return find(name, IAgent.class, "an agent");
    }

    @Override
    public IGroup getGroup(String name) {
        return find(name, IGroup.class, "a group");
    }

    @Override
    public IObject getObject(String name) {
        return find(name, IObject.class, "an object");
    }

    @Override
    public IClass getClass(String name) {
        return find(name, IClass.class, "a class");
    }

    @Override
    public IArea getArea(String name) {
        return find(name, IArea.class, "an area");
    }

    @Override
    public int getFactAttributeInt(IConcept subject, String attribute) {
        return store.get(subject, attribute).asInt();
    }

    @Override
    public long getFactAttributeLong(IConcept subject, String attribute) {
        return store.get(subject, attribute).asLong();
    }

    @Override
    public double getFactAttributeDouble(IConcept subject, String attribute) {
        return store.get(subject, attribute).asDouble();
    }

    @Override
    public boolean getFactAttributeBoolean(IConcept subject, String attribute) {
        return store.get(subject, attribute).asBoolean();
    }

    @Override
    public String getFactAttributeString(IConcept subject, String attribute) {
        return store.get(subject, attribute).asString();
    }

    @Override
    public String getFactAttributeSymbol(IConcept subject, String attribute) {
        return store.get(subject, attribute).asString();
    }

    @Override
    public IConcept getFactAttributeConcept(IConcept subject, String attribute) {
        return store.get(subject, attribute).asConcept();
    }

    @Override
    public Map<Object, Object> getFactAttributeMap(IConcept subject, String attribute, boolean includeUnknown) {
        return store.entries(subject, attribute, includeUnknown);
    }

    @Override
    public boolean hasFactAttributeAnyValue(IConcept subject, String attribute, boolean includeUnknown) {
        return !store.entries(subject, attribute, includeUnknown).isEmpty();
    }

    @Override
    public void setFactAttributeInt(IConcept subject, String attribute, int value, IContext context) {
        store.set(subject, attribute, null, value);
    }

    @Override
    public void setFactAttributeLong(IConcept subject, String attribute, long value, IContext context) {
        store.set(subject, attribute, null, value);
    }

    @Override
    public void setFactAttributeDouble(IConcept subject, String attribute, double value, IContext context) {
        store.set(subject, attribute, null, value);
    }

    @Override
    public void setFactAttributeBoolean(IConcept subject, String attribute, boolean value, IContext context) {
        store.set(subject, attribute, null, value);
    }

    @Override
    public void setFactAttributeString(IConcept subject, String attribute, String value, IContext context) {
        store.set(subject, attribute, null, value);
    }

    @Override
    public void setFactAttributeSymbol(IConcept subject, String attribute, String value, IContext context) {
        store.set(subject, attribute, null, value);
    }

    @Override
    public void setFactAttributeConcept(IConcept subject, String attribute, IConcept value, IContext context) {
        store.set(subject, attribute, null, value);
    }

    @Override
    public void setFactAttributeConcept(IConcept subject, String attribute, int key, IConcept value, IContext context) {
        store.set(subject, attribute, key, value);
    }

    @Override
    public void setFactAttributeJava(IConcept subject, String attribute, int key, Object value, IContext context) {
        store.set(subject, attribute, key, value);
    }

    @Override
    public void retractFactAttribute(IConcept subject, String attribute, IContext context) {
        store.retractAll(subject, attribute);
    }

    @Override
    public List<IConcept> getFactRelationConcepts(IConcept subject, String relation) {
        return store.related(subject, relation);
    }

    @Override
    public boolean hasFactRelationAnyValue(IConcept subject, String relation, boolean includeUnknown) {
        return store.relates(subject, relation, includeUnknown);
    }

    @Override
    public void addFactRelationConcept(IConcept subject, String relation, IConcept right, IContext context) {
        store.set(subject, relation, right, true);
    }

    @Override
    public void removeFactRelationConcept(IConcept subject, String relation, IConcept right, IContext context) {
        store.retract(subject, relation, right);
    }
}
