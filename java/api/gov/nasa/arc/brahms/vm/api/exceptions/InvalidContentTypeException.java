package gov.nasa.arc.brahms.vm.api.exceptions;

/** An argument is not of the type that was asked for. */
public class InvalidContentTypeException extends ExternalException {
    private static final long serialVersionUID = 1;

    public InvalidContentTypeException(String message) {
        super(message);
    }
}
