package gov.nasa.arc.brahms.vm.api.common;

/** An object. */
public interface IObject extends IActiveInstance {
    boolean isInstanceOf(IClass type);
}
