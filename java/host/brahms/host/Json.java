package brahms.host;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** JSON as maps, lists, strings, {@code Long}, {@code Double}, {@code Boolean} and null. It reads only what brahms wrote. */
final class Json {
    private final String text;
    private int at;

    private Json(String text) {
        this.text = text;
    }

    static Map<?, ?> parse(String line) {
        return (Map<?, ?>) new Json(line).value();
    }

    /** An object of these names and values, which alternate. Those that are null are left out. */
    static Map<String, Object> object(Object... fields) {
        Map<String, Object> object = new LinkedHashMap<>();
        for (int i = 0; i < fields.length; i += 2) {
            if (fields[i + 1] != null) {
                object.put((String) fields[i], fields[i + 1]);
            }
        }
        return object;
    }

    static void write(Object value, StringBuilder out) {
        String comma = "";
        if (value instanceof String) {
            quote((String) value, out);
        } else if (value instanceof Map) {
            out.append('{');
            for (Map.Entry<?, ?> field : ((Map<?, ?>) value).entrySet()) {
                write(field.getKey(), out.append(comma));
                write(field.getValue(), out.append(':'));
                comma = ",";
            }
            out.append('}');
        } else if (value instanceof List) {
            out.append('[');
            for (Object item : (List<?>) value) {
                write(item, out.append(comma));
                comma = ",";
            }
            out.append(']');
        } else {
            out.append(value);
        }
    }

    private static void quote(String text, StringBuilder out) {
        out.append('"');
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c < ' ') {
                out.append(String.format("\\u%04x", (int) c));
            } else {
                out.append(c == '"' || c == '\\' ? "\\" : "").append(c);
            }
        }
        out.append('"');
    }

    private Object value() {
        if (take('{')) {
            Map<Object, Object> object = new LinkedHashMap<>();
            while (!take('}')) {
                Object name = value();
                take(':');
                object.put(name, value());
                take(',');
            }
            return object;
        }
        if (take('[')) {
            List<Object> list = new ArrayList<>();
            while (!take(']')) {
                list.add(value());
                take(',');
            }
            return list;
        }
        return take('"') ? string() : word();
    }

    private boolean take(char c) {
        while (text.charAt(at) <= ' ') {
            at++;
        }
        boolean found = text.charAt(at) == c;
        at += found ? 1 : 0;
        return found;
    }

    private String string() {
        StringBuilder out = new StringBuilder();
        for (char c = text.charAt(at++); c != '"'; c = text.charAt(at++)) {
            if (c != '\\') {
                out.append(c);
            } else if (text.charAt(at) == 'u') {
                out.append((char) Integer.parseInt(text, at + 1, at + 5, 16));
                at += 5;
            } else {
                out.append("\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(text.charAt(at++))));
            }
        }
        return out.toString();
    }

    private Object word() {
        int start = at;
        while (",]} ".indexOf(text.charAt(at)) < 0) {
            at++;
        }
        String word = text.substring(start, at);
        if (word.equals("null")) {
            return null;
        }
        if (word.equals("true") || word.equals("false")) {
            return Boolean.valueOf(word);
        }
        if (word.contains(".") || word.contains("e") || word.contains("E")) {
            return Double.valueOf(word);
        }
        return Long.valueOf(word);
    }
}
