package brahms;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Promises that an activity depends on nothing but its arguments, its performer and what it asks of the API: no static field
 * that changes, no file, no clock. {@code verify} takes only such activities. A subclass must promise for itself.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface Pure {}
