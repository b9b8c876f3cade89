package brahms.host;

import gov.nasa.arc.brahms.vm.api.common.IConcept;
import gov.nasa.arc.brahms.vm.api.exceptions.ExternalException;
import gov.nasa.arc.brahms.vm.api.exceptions.InvalidTypeException;
import gov.nasa.arc.brahms.vm.api.exceptions.UnknownValueException;
import java.util.Map;
import java.util.function.Function;

/** What a slot or parameter holds, between JSON and Java's types. */
final class Value {
    static final Map<String, Object> UNKNOWN = Map.of("unknown", true);

    private final Object json;
    private final String holder;
    private final Function<String, ExternalException> mismatch;

    /** Errors name the holder, and {@code mismatch} makes the one for a wrong type. */
    Value(Object json, String holder, Function<String, ExternalException> mismatch) {
        this.json = json;
        this.holder = holder;
        this.mismatch = mismatch;
    }

    /** Null is {@code unknown}. */
    static Object json(Object value) {
        if (value == null) {
            return UNKNOWN;
        }
        if (value instanceof Concept) {
            return Json.object("concept", ((Concept) value).name);
        }
        if (value instanceof Double || value instanceof Float) {
            double number = ((Number) value).doubleValue();
            if (!Double.isFinite(number)) {
                throw HostedCall.now().fail(new InvalidTypeException(number + " is not a finite number"));
            }
            return number;
        }
        if (value instanceof String || value instanceof Boolean) {
            return value;
        }
        if (value instanceof Integer || value instanceof Long || value instanceof Short || value instanceof Byte) {
            return value;
        }
        throw HostedCall.now().unsupported("a value of " + value.getClass());
    }

    /** An integer is an {@code Integer} where it fits, and {@code unknown} is null. */
    static Object java(Object json) {
        if (json instanceof Long && ((Long) json).intValue() == (Long) json) {
            return ((Long) json).intValue();
        }
        if (json instanceof Map) {
            return json.equals(UNKNOWN) ? null : HostedCall.now().concept(json);
        }
        return json;
    }

    int asInt() {
        return as(Integer.class, "an int");
    }

    long asLong() {
        return json instanceof Long ? (Long) json : as(Long.class, "a long");
    }

    double asDouble() {
        return as(Number.class, "a double").doubleValue();
    }

    boolean asBoolean() {
        return as(Boolean.class, "a boolean");
    }

    String asString() {
        return as(String.class, "a text");
    }

    IConcept asConcept() {
        return as(IConcept.class, "a concept");
    }

    private <T> T as(Class<T> type, String wanted) {
        Object value = java(json);
        if (value == null) {
            throw new UnknownValueException("`" + holder + (json == null ? "` has no value" : "` is unknown"));
        }
        if (!type.isInstance(value)) {
            throw mismatch.apply("`" + holder + "` is " + (value instanceof String ? "\"" + value + "\"" : value) + ", which is not " + wanted);
        }
        return type.cast(value);
    }
}
