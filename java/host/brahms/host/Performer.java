package brahms.host;

import gov.nasa.arc.brahms.vm.api.common.IActiveInstance;
import gov.nasa.arc.brahms.vm.api.common.IConcept;
import gov.nasa.arc.brahms.vm.api.common.IContext;
import java.util.List;
import java.util.Map;

/** An agent or object, as the holder of its beliefs. */
abstract class Performer extends Concept implements IActiveInstance {
    private final Store store = new Store(name);

    Performer(Map<?, ?> json) {
        super(json);
    }

    @Override
    public int getBeliefAttributeInt(IConcept subject, String attribute, IContext context) {
        return store.get(subject, attribute).asInt();
    }

    @Override
    public long getBeliefAttributeLong(IConcept subject, String attribute, IContext context) {
        return store.get(subject, attribute).asLong();
    }

    @Override
    public double getBeliefAttributeDouble(IConcept subject, String attribute, IContext context) {
        return store.get(subject, attribute).asDouble();
    }

    @Override
    public boolean getBeliefAttributeBoolean(IConcept subject, String attribute, IContext context) {
        return store.get(subject, attribute).asBoolean();
    }

    @Override
    public String getBeliefAttributeString(IConcept subject, String attribute, IContext context) {
        return store.get(subject, attribute).asString();
    }

    @Override
    public String getBeliefAttributeSymbol(IConcept subject, String attribute, IContext context) {
        return store.get(subject, attribute).asString();
    }

    @Override
    public IConcept getBeliefAttributeConcept(IConcept subject, String attribute, IContext context) {
        return store.get(subject, attribute).asConcept();
    }

    @Override
    public Map<Object, Object> getBeliefAttributeMap(IConcept subject, String attribute, boolean includeUnknown, IContext context) {
        return store.entries(subject, attribute, includeUnknown);
    }

    @Override
    public boolean hasBeliefAttributeAnyValue(IConcept subject, String attribute, boolean includeUnknown, IContext context) {
        return !store.entries(subject, attribute, includeUnknown).isEmpty();
    }

    @Override
    public void setBeliefAttributeInt(IConcept subject, String attribute, int value, IContext context) {
        store.set(subject, attribute, null, value);
    }

    @Override
    public void setBeliefAttributeLong(IConcept subject, String attribute, long value, IContext context) {
        store.set(subject, attribute, null, value);
    }

    @Override
    public void setBeliefAttributeDouble(IConcept subject, String attribute, double value, IContext context) {
        store.set(subject, attribute, null, value);
    }

    @Override
    public void setBeliefAttributeBoolean(IConcept subject, String attribute, boolean value, IContext context) {
        store.set(subject, attribute, null, value);
    }

    @Override
    public void setBeliefAttributeString(IConcept subject, String attribute, String value, IContext context) {
        store.set(subject, attribute, null, value);
    }

    @Override
    public void setBeliefAttributeSymbol(IConcept subject, String attribute, String value, IContext context) {
        store.set(subject, attribute, null, value);
    }

    @Override
    public void setBeliefAttributeConcept(IConcept subject, String attribute, IConcept value, IContext context) {
        store.set(subject, attribute, null, value);
    }

    @Override
    public void setBeliefAttributeConcept(IConcept subject, String attribute, int key, IConcept value, IContext context) {
        store.set(subject, attribute, key, value);
    }

    @Override
    public void setBeliefAttributeJava(IConcept subject, String attribute, int key, Object value, IContext context) {
        store.set(subject, attribute, key, value);
    }

    @Override
    public void retractBeliefAttribute(IConcept subject, String attribute, IContext context) {
        store.retractAll(subject, attribute);
    }

    @Override
    public List<IConcept> getBeliefRelationConcepts(IConcept subject, String relation, IContext context) {
        return store.related(subject, relation);
    }

    @Override
    public boolean hasBeliefRelationAnyValue(IConcept subject, String relation, boolean includeUnknown, IContext context) {
        return store.relates(subject, relation, includeUnknown);
    }

    @Override
    public void addBeliefRelationConcept(IConcept subject, String relation, IConcept right, IContext context) {
        store.set(subject, relation, right, true);
    }

    @Override
    public void removeBeliefRelationConcept(IConcept subject, String relation, IConcept right, IContext context) {
        store.retract(subject, relation, right);
    }
}
