package gov.nasa.arc.brahms.vm.api.common;

/** A concept of the model. Within a run, each concept is one Java object. */
public interface IConcept extends IType {
    /** The name, with its package. */
    @Override
    String getName();
}
