package gov.nasa.arc.brahms.vm.api.exceptions;

/** A parameter that was to be bound already has a value. */
public class VariableBoundException extends ExternalException {
    private static final long serialVersionUID = 1;

    public VariableBoundException(String message) {
        super(message);
    }
}
