package gov.nasa.arc.brahms.vm.api.common;

/** An argument of a call. A variable that has a value is passed as that value. */
public interface IParameter {
    // Compiled activities have these numbers built in, so they are the vendor's.
    int INT = 2;
    int DOUBLE = 3;
    int FLOAT = 4;
    int BOOLEAN = 5;
    int STRING = 6;
    int SYMBOL = 7;
    int LONG = 8;
    int BYTE = 9;
    int VARIABLE = 20;
    int CONCEPT = 21;
    int JAVA_TYPE = 31;
    int SHORT = 32;
    int CHAR = 33;
    int UNKNOWN = 200;

    String getName();

    /** {@code VARIABLE} if it was passed unbound; {@code STRING} for a symbol too; {@code LONG} only beyond 32 bits. */
    int getContentType();

    IVariable getVariableValue();

    int getIntValue();

    long getLongValue();

    double getDoubleValue();

    boolean getBooleanValue();

    String getStringValue();

    String getSymbolValue();

    IConcept getConceptValue();

    /** Not supported. */
    Object getJavaObjectValue();
}
