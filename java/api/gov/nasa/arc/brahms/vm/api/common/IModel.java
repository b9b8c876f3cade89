package gov.nasa.arc.brahms.vm.api.common;

/** Finds concepts by their short or qualified names. Each method throws if there is no such concept of its kind. */
public interface IModel {
    IConcept getConcept(String name);

    IAgent getAgent(String name);

    IGroup getGroup(String name);

    IObject getObject(String name);

    IClass getClass(String name);

    IArea getArea(String name);
}
