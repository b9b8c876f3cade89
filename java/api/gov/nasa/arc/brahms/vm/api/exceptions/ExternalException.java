package gov.nasa.arc.brahms.vm.api.exceptions;

/** A fault in an activity. It is unchecked, since published activities call the API without declaring it. */
public class ExternalException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public ExternalException(String message) {
        super(message);
    }

    public ExternalException(String message, Throwable cause) {
        super(message, cause);
    }
}
