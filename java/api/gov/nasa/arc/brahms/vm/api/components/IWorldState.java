package gov.nasa.arc.brahms.vm.api.components;

import gov.nasa.arc.brahms.vm.api.common.IConcept;
import gov.nasa.arc.brahms.vm.api.common.IContext;
import java.util.List;
import java.util.Map;

/**
 * The facts.
 * A getter throws {@code UnknownValueException} if the slot is absent or {@code unknown},
 * and {@code InvalidTypeException} if it holds another type. Setting null sets {@code unknown}.
 */
public interface IWorldState {
    int getFactAttributeInt(IConcept subject, String attribute);

    long getFactAttributeLong(IConcept subject, String attribute);

    double getFactAttributeDouble(IConcept subject, String attribute);

    boolean getFactAttributeBoolean(IConcept subject, String attribute);

    String getFactAttributeString(IConcept subject, String attribute);

    String getFactAttributeSymbol(IConcept subject, String attribute);

    IConcept getFactAttributeConcept(IConcept subject, String attribute);

    /** A copy of a map, in the order of its keys. An entry that is {@code unknown} has the value null. */
    Map<Object, Object> getFactAttributeMap(IConcept subject, String attribute, boolean includeUnknown);

    boolean hasFactAttributeAnyValue(IConcept subject, String attribute, boolean includeUnknown);

    void setFactAttributeInt(IConcept subject, String attribute, int value, IContext context);

    void setFactAttributeLong(IConcept subject, String attribute, long value, IContext context);

    void setFactAttributeDouble(IConcept subject, String attribute, double value, IContext context);

    void setFactAttributeBoolean(IConcept subject, String attribute, boolean value, IContext context);

    void setFactAttributeString(IConcept subject, String attribute, String value, IContext context);

    void setFactAttributeSymbol(IConcept subject, String attribute, String value, IContext context);

    void setFactAttributeConcept(IConcept subject, String attribute, IConcept value, IContext context);

    /** Sets an entry of a map. */
    void setFactAttributeConcept(IConcept subject, String attribute, int key, IConcept value, IContext context);

    /** Sets an entry of a map to a number, boolean, text or concept. Other Java objects are not supported. */
    void setFactAttributeJava(IConcept subject, String attribute, int key, Object value, IContext context);

    /** Makes a slot absent, or every entry of a map. */
    void retractFactAttribute(IConcept subject, String attribute, IContext context);

    /** The right sides of the pairs that are true. */
    List<IConcept> getFactRelationConcepts(IConcept subject, String relation);

    boolean hasFactRelationAnyValue(IConcept subject, String relation, boolean includeUnknown);

    void addFactRelationConcept(IConcept subject, String relation, IConcept right, IContext context);

    /** Makes the pair absent, not false. */
    void removeFactRelationConcept(IConcept subject, String relation, IConcept right, IContext context);
}
