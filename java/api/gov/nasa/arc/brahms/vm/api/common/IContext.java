package gov.nasa.arc.brahms.vm.api.common;

/** The call on whose behalf something is read or written. */
public interface IContext {}
