package gov.nasa.arc.brahms.vm.api.components;

/** The simulator's clock. */
public interface IClock {
    /** Not supported, since a run has no calendar. {@code brahms.Call.time} gives the seconds from its start. */
    long getActualTime();
}
