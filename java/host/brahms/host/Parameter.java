package brahms.host;

import gov.nasa.arc.brahms.vm.api.common.IConcept;
import gov.nasa.arc.brahms.vm.api.common.IParameter;
import gov.nasa.arc.brahms.vm.api.common.IVariable;
import gov.nasa.arc.brahms.vm.api.exceptions.InvalidContentTypeException;
import gov.nasa.arc.brahms.vm.api.exceptions.InvalidTypeException;
import gov.nasa.arc.brahms.vm.api.exceptions.VariableBoundException;
import gov.nasa.arc.brahms.vm.api.exceptions.VariableNotBoundException;
import java.util.Collections;
import java.util.Enumeration;

/** An argument, and the variable that was passed for it. */
final class Parameter implements IParameter, IVariable {
    private final HostedCall call;
    private final String name;
    private final boolean passedUnbound;
    private volatile Object json;

    Parameter(HostedCall call, String name, Object json) {
        this.call = call;
        this.name = name;
        this.json = json;
        passedUnbound = json == null;
    }

    private Object bound() {
        if (!isBound()) {
            throw new VariableNotBoundException("`" + name + "` was passed a variable that has no value");
        }
        return json;
    }

    private Value value() {
        return new Value(bound(), name, passedUnbound ? InvalidTypeException::new : InvalidContentTypeException::new);
    }

    private void bind(Object value) {
        if (isBound()) {
            throw new VariableBoundException("`" + name + "` already has a value");
        }
        call.send(Json.object("type", "bind", "parameter", name, "value", Value.json(value)));
        json = value instanceof Concept ? ((Concept) value).json : Value.json(value);
    }

    @Override
    public String getName() {
        return name;
    }

    @Override
    public int getContentType() {
        if (passedUnbound) {
            return VARIABLE;
        }
        Object value = Value.java(json);
        if (value instanceof Number) {
            return value instanceof Integer ? INT : value instanceof Long ? LONG : DOUBLE;
        }
        return value == null ? UNKNOWN : value instanceof Boolean ? BOOLEAN : value instanceof String ? STRING : CONCEPT;
    }

    @Override
    public IVariable getVariableValue() {
        return this;
    }

    @Override
    public boolean isBound() {
        return json != null;
    }

    @Override
    public Enumeration<Object> getValues() {
        return Collections.enumeration(Collections.singletonList(Value.java(bound())));
    }

    @Override
    public Object getJavaObjectValue() {
        throw call.unsupported("IParameter.getJavaObjectValue");
    }

    @Override
    public int getIntValue() {
        return value().asInt();
    }

    @Override
    public long getLongValue() {
        return value().asLong();
    }

    @Override
    public double getDoubleValue() {
        return value().asDouble();
    }

    @Override
    public boolean getBooleanValue() {
        return value().asBoolean();
    }

    @Override
    public String getStringValue() {
        return value().asString();
    }

    @Override
    public String getSymbolValue() {
        return value().asString();
    }

    @Override
    public IConcept getConceptValue() {
        return value().asConcept();
    }

    @Override
    public void addValue(int value) {
        bind((long) value);
    }

    @Override
    public void addValue(long value) {
        bind(value);
    }

    @Override
    public void addValue(double value) {
        bind(value);
    }

    @Override
    public void addValue(boolean value) {
        bind(value);
    }

    @Override
    public void addValue(String value) {
        bind(value);
    }

    @Override
    public void addValue(IConcept value) {
        bind(value);
    }
}
