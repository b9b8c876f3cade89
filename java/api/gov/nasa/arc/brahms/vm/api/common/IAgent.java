package gov.nasa.arc.brahms.vm.api.common;

/** An agent. */
public interface IAgent extends IActiveInstance {
    boolean isMemberOf(IGroup group);
}
