package gov.nasa.arc.brahms.vm.api.exceptions;

/** A value is not of the type that was asked for. */
public class InvalidTypeException extends ExternalException {
    private static final long serialVersionUID = 1;

    public InvalidTypeException(String message) {
        super(message);
    }
}
