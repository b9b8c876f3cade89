package brahms.host;

import gov.nasa.arc.brahms.vm.api.common.IConcept;
import gov.nasa.arc.brahms.vm.api.exceptions.InvalidTypeException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** One performer's beliefs, or the facts. Nothing is kept here, so that brahms sees each thing that a call reads. */
final class Store {
    private final String believer;

    /** The believer is null for the facts. */
    Store(String believer) {
        this.believer = believer;
    }

    Value get(IConcept subject, String attribute) {
        Object json = HostedCall.now().ask("type", "get", "slot", slot(subject, attribute, null), "believer", believer);
        return new Value(json, Concept.name(subject) + "." + attribute, InvalidTypeException::new);
    }

    /** The entries of a map or relation, by key. A plain attribute is one entry, whose key is null. */
    Map<Object, Object> entries(IConcept subject, String attribute, boolean includeUnknown) {
        Objects.requireNonNull(attribute, "the attribute is null");
        Object found = HostedCall.now().ask("type", "find", "subject", Concept.name(subject), "attribute", attribute, "believer", believer);
        Map<Object, Object> entries = new LinkedHashMap<>();
        for (Object item : (List<?>) found) {
            Map<?, ?> entry = (Map<?, ?>) item;
            Object value = Value.java(entry.get("value"));
            if (value != null || includeUnknown) {
                entries.put(Value.java(entry.get("key")), value);
            }
        }
        return entries;
    }

    List<IConcept> related(IConcept subject, String relation) {
        List<IConcept> related = new ArrayList<>();
        entries(subject, relation, false).forEach((right, holds) -> {
            if (!(right instanceof IConcept)) {
                throw new InvalidTypeException("`" + relation + "` is not a relation");
            }
            if (holds.equals(true)) {
                related.add((IConcept) right);
            }
        });
        return related;
    }

    boolean relates(IConcept subject, String relation, boolean includeUnknown) {
        return entries(subject, relation, includeUnknown).values().stream().anyMatch(holds -> holds == null || holds.equals(true));
    }

    void set(IConcept subject, String attribute, Object key, Object value) {
        write(slot(subject, attribute, key), Value.json(value));
    }

    void retract(IConcept subject, String attribute, Object key) {
        write(slot(subject, attribute, key), null);
    }

    void retractAll(IConcept subject, String attribute) {
        entries(subject, attribute, true).keySet().forEach(key -> retract(subject, attribute, key));
    }

    private void write(Map<String, Object> slot, Object json) {
        Map<String, Object> effect = Json.object("type", "set", "slot", slot, "believer", believer);
        effect.put("value", json);
        HostedCall.now().send(effect);
    }

    private static Map<String, Object> slot(IConcept subject, String attribute, Object key) {
        Objects.requireNonNull(attribute, "the attribute is null");
        return Json.object("subject", Concept.name(subject), "attribute", attribute, "key", key == null ? null : Value.json(key));
    }
}
