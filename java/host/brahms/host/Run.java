package brahms.host;

import brahms.Pure;
import gov.nasa.arc.brahms.vm.api.exceptions.ExternalException;
import gov.nasa.arc.brahms.vm.api.jac.AbstractExternalActivity;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.Constructor;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;

/** What lasts for one run: the user's classes, with their static fields, and the concepts that they have met. */
final class Run {
    private static final String LOADER = "activities";
    private static final int FRAMES_SHOWN = 10;

    private final URLClassLoader loader;
    private final Map<String, Constructor<? extends AbstractExternalActivity>> constructors = new HashMap<>();
    private final Map<List<?>, Concept> concepts = new HashMap<>();
    private final Properties properties = (Properties) System.getProperties().clone();
    private final PrintStream out = System.out;
    private final PrintStream err = System.err;

    Run(URL[] classpath) {
        loader = new URLClassLoader(LOADER, classpath, Run.class.getClassLoader());
        Thread.currentThread().setContextClassLoader(loader);
    }

    /** As for {@code java -cp}, an entry that ends in a star is every jar in its folder. */
    static URL[] classpath(String[] entries) throws IOException {
        List<Path> paths = new ArrayList<>();
        for (String entry : entries) {
            Path path = Path.of(entry);
            boolean jars = path.endsWith("*");
            if (jars ? !Files.isDirectory(path.getParent()) : !Files.exists(path)) {
                throw new ExternalException("`" + entry + "` is on the classpath, and does not exist");
            }
            if (jars) {
                int first = paths.size();
                try (DirectoryStream<Path> folder = Files.newDirectoryStream(path.getParent(), "*.{jar,JAR}")) {
                    folder.forEach(paths::add);
                }
                Collections.sort(paths.subList(first, paths.size()));
            } else {
                paths.add(path);
            }
        }
        URL[] urls = new URL[paths.size()];
        for (int i = 0; i < urls.length; i++) {
            urls[i] = paths.get(i).toUri().toURL();
        }
        return urls;
    }

    /** Ends this run. The next loads each class again, which is what makes its static fields fresh. */
    Run next() throws IOException {
        URL[] classpath = loader.getURLs();
        loader.close();
        System.setProperties(properties);
        System.setOut(out);
        System.setErr(err);
        return new Run(classpath);
    }

    /** Those of these classes that are on the classpath, as {@code ready} lists them. None of their code runs yet. */
    Map<String, Object> served(List<?> classes) {
        Map<String, Object> served = Json.object();
        for (Object text : classes) {
            String name = (String) text;
            if (loader.findResource(name.replace('.', '/') + ".class") != null) {
                served.put(name, Json.object("pure", constructor(name).getDeclaringClass().isAnnotationPresent(Pure.class)));
            }
        }
        return served;
    }

    Constructor<? extends AbstractExternalActivity> constructor(String name) {
        return constructors.computeIfAbsent(name, this::load);
    }

    private Constructor<? extends AbstractExternalActivity> load(String name) {
        try {
            Class<?> found = Class.forName(name, false, loader);
            if (!AbstractExternalActivity.class.isAssignableFrom(found)) {
                throw new ExternalException("`" + name + "` does not extend " + AbstractExternalActivity.class.getName());
            }
            var constructor = found.asSubclass(AbstractExternalActivity.class).getDeclaredConstructor();
            constructor.setAccessible(true);
            return constructor;
        } catch (NoSuchMethodException missing) {
            throw new ExternalException("`" + name + "` needs a constructor that takes nothing");
        } catch (ClassNotFoundException | LinkageError problem) {
            throw new ExternalException("`" + name + "` does not load: " + problem);
        }
    }

    /** The kind is part of the key, since the runs that {@code verify} mixes may create different things under one name. */
    synchronized Concept concept(Map<?, ?> json) {
        return concepts.computeIfAbsent(List.of(json.get("concept"), json.get("kind")), key -> Concept.of(json));
    }

    /** An exception and its causes, each with the first of its frames that are in the user's classes. */
    static String describe(Throwable thrown) {
        List<String> lines = new ArrayList<>();
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Throwable cause = thrown; cause != null && seen.add(cause); cause = cause.getCause()) {
            String text = cause instanceof ExternalException ? cause.getClass().getSimpleName() + ": " + cause.getMessage() : cause.toString();
            lines.add(cause == thrown ? text : "caused by " + text);
            Arrays.stream(cause.getStackTrace())
                    .filter(frame -> LOADER.equals(frame.getClassLoaderName()))
                    .limit(FRAMES_SHOWN)
                    .forEach(frame -> lines.add("  at " + frame.toString().substring((LOADER + "//").length())));
        }
        return String.join("\n", lines);
    }
}
