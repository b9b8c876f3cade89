package gov.nasa.arc.brahms.vm.api;

import brahms.Call;
import gov.nasa.arc.brahms.vm.api.common.IModel;
import gov.nasa.arc.brahms.vm.api.components.IVMController;
import gov.nasa.arc.brahms.vm.api.components.IWorldState;

/** The way to the facts and the model, during a call. */
public final class JAPI {
    private JAPI() {}

    public static IWorldState getWorldState() {
        return Call.current().facts();
    }

    public static IModel getModel() {
        return Call.current().model();
    }

    public static IVMController getVMController() {
        return () -> () -> {
            throw Call.current().unsupported("IClock.getActualTime");
        };
    }
}
