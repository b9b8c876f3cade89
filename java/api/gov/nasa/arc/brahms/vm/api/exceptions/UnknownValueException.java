package gov.nasa.arc.brahms.vm.api.exceptions;

/** A slot that was read is absent, or {@code unknown}. */
public class UnknownValueException extends ExternalException {
    private static final long serialVersionUID = 1;

    public UnknownValueException(String message) {
        super(message);
    }
}
