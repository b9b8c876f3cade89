package gov.nasa.arc.brahms.vm.api.common;

import java.util.Enumeration;

/** The variable that was passed for a parameter. It can be given one value, if it has none. */
public interface IVariable {
    boolean isBound();

    Enumeration<Object> getValues();

    int getIntValue();

    long getLongValue();

    double getDoubleValue();

    boolean getBooleanValue();

    String getStringValue();

    String getSymbolValue();

    IConcept getConceptValue();

    void addValue(int value);

    void addValue(long value);

    void addValue(double value);

    void addValue(boolean value);

    void addValue(String value);

    void addValue(IConcept value);
}
