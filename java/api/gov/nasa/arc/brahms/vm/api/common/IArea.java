package gov.nasa.arc.brahms.vm.api.common;

/** An area. */
public interface IArea extends IConcept {}
