package gov.nasa.arc.brahms.vm.api.exceptions;

/** A parameter that was read has no value yet. */
public class VariableNotBoundException extends ExternalException {
    private static final long serialVersionUID = 1;

    public VariableNotBoundException(String message) {
        super(message);
    }
}
