package gov.nasa.arc.brahms.vm.api.common;

/** Something in a model that has a name. */
public interface IType {
    String getName();
}
