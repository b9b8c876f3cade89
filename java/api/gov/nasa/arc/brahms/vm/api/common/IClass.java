package gov.nasa.arc.brahms.vm.api.common;

/** A class of objects. */
public interface IClass extends IConcept {}
