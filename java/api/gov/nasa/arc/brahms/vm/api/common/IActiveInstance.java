package gov.nasa.arc.brahms.vm.api.common;

import java.util.List;
import java.util.Map;

/**
 * An agent or object, with its beliefs.
 * A getter throws {@code UnknownValueException} if the slot is absent or {@code unknown},
 * and {@code InvalidTypeException} if it holds another type. Setting null sets {@code unknown}.
 */
public interface IActiveInstance extends IConcept {
    int getBeliefAttributeInt(IConcept subject, String attribute, IContext context);

    long getBeliefAttributeLong(IConcept subject, String attribute, IContext context);

    double getBeliefAttributeDouble(IConcept subject, String attribute, IContext context);

    boolean getBeliefAttributeBoolean(IConcept subject, String attribute, IContext context);

    String getBeliefAttributeString(IConcept subject, String attribute, IContext context);

    String getBeliefAttributeSymbol(IConcept subject, String attribute, IContext context);

    IConcept getBeliefAttributeConcept(IConcept subject, String attribute, IContext context);

    /** A copy of a map, in the order of its keys. An entry that is {@code unknown} has the value null. */
    Map<Object, Object> getBeliefAttributeMap(IConcept subject, String attribute, boolean includeUnknown, IContext context);

    boolean hasBeliefAttributeAnyValue(IConcept subject, String attribute, boolean includeUnknown, IContext context);

    void setBeliefAttributeInt(IConcept subject, String attribute, int value, IContext context);

    void setBeliefAttributeLong(IConcept subject, String attribute, long value, IContext context);

    void setBeliefAttributeDouble(IConcept subject, String attribute, double value, IContext context);

    void setBeliefAttributeBoolean(IConcept subject, String attribute, boolean value, IContext context);

    void setBeliefAttributeString(IConcept subject, String attribute, String value, IContext context);

    void setBeliefAttributeSymbol(IConcept subject, String attribute, String value, IContext context);

    void setBeliefAttributeConcept(IConcept subject, String attribute, IConcept value, IContext context);

    /** Sets an entry of a map. */
    void setBeliefAttributeConcept(IConcept subject, String attribute, int key, IConcept value, IContext context);

    /** Sets an entry of a map to a number, boolean, text or concept. Other Java objects are not supported. */
    void setBeliefAttributeJava(IConcept subject, String attribute, int key, Object value, IContext context);

    /** Makes a slot absent, or every entry of a map. */
    void retractBeliefAttribute(IConcept subject, String attribute, IContext context);

    /** The right sides of the pairs that are true. */
    List<IConcept> getBeliefRelationConcepts(IConcept subject, String relation, IContext context);

    boolean hasBeliefRelationAnyValue(IConcept subject, String relation, boolean includeUnknown, IContext context);

    void addBeliefRelationConcept(IConcept subject, String relation, IConcept right, IContext context);

    /** Makes the pair absent, not false. */
    void removeBeliefRelationConcept(IConcept subject, String relation, IConcept right, IContext context);
}
