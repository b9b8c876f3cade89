package gov.nasa.arc.brahms.vm.api.common;

/** A group of agents. */
public interface IGroup extends IConcept {}
