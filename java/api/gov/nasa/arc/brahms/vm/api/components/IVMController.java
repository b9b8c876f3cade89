package gov.nasa.arc.brahms.vm.api.components;

/** The simulator. */
public interface IVMController {
    IClock getClock();
}
