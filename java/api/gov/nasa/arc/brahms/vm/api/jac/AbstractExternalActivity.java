package gov.nasa.arc.brahms.vm.api.jac;

import brahms.Call;
import gov.nasa.arc.brahms.vm.api.JAPI;
import gov.nasa.arc.brahms.vm.api.common.IConcept;
import gov.nasa.arc.brahms.vm.api.common.IContext;
import gov.nasa.arc.brahms.vm.api.common.IParameter;
import gov.nasa.arc.brahms.vm.api.components.IVMController;
import gov.nasa.arc.brahms.vm.api.exceptions.ExternalException;

/** The code of a {@code java} activity. Each call makes a new instance, by the constructor that takes nothing. */
public abstract class AbstractExternalActivity {
    public abstract void doActivity() throws ExternalException;

    /** The name of the activity in the model. */
    public final String getName() {
        return Call.current().activity();
    }

    public IContext getContext() {
        return Call.current();
    }

    protected final IConcept getPerformedBy() {
        return Call.current().performer();
    }

    protected final IVMController getVMController() {
        return JAPI.getVMController();
    }

    public IParameter getParameter(String name) {
        return Call.current().parameter(name);
    }

    public int getParameterInt(String name) {
        return getParameter(name).getIntValue();
    }

    public long getParameterLong(String name) {
        return getParameter(name).getLongValue();
    }

    public double getParameterDouble(String name) {
        return getParameter(name).getDoubleValue();
    }

    public boolean getParameterBoolean(String name) {
        return getParameter(name).getBooleanValue();
    }

    public String getParameterString(String name) {
        return getParameter(name).getStringValue();
    }

    public String getParameterSymbol(String name) {
        return getParameter(name).getSymbolValue();
    }

    protected IConcept getParameterConcept(String name) {
        return getParameter(name).getConceptValue();
    }

    public void setParameterInt(String name, int value) {
        getParameter(name).getVariableValue().addValue(value);
    }

    public void setParameterLong(String name, long value) {
        getParameter(name).getVariableValue().addValue(value);
    }

    public void setParameterDouble(String name, double value) {
        getParameter(name).getVariableValue().addValue(value);
    }

    public void setParameterBoolean(String name, boolean value) {
        getParameter(name).getVariableValue().addValue(value);
    }

    public void setParameterString(String name, String value) {
        getParameter(name).getVariableValue().addValue(value);
    }

    public void setParameterSymbol(String name, String value) {
        getParameter(name).getVariableValue().addValue(value);
    }

    public void setParameterConcept(String name, IConcept value) {
        getParameter(name).getVariableValue().addValue(value);
    }

    public void setParameterUnknown(String name) {
        setParameterConcept(name, null);
    }

    /** Sets a belief of the performer. */
    protected final void setBeliefAttributeDouble(IConcept subject, String attribute, double value) {
        Call.current().performer().setBeliefAttributeDouble(subject, attribute, value, getContext());
    }
}
