// What is carried arrives in the declared order, and an agent that comes later finds only agents and objects.
// fails: forall p in G: eventually p believes (Plan.location = Y)

areadef Room extends BaseAreaDef {}
area X instanceof Room {}
area Y instanceof Room {}
group G { }
conceptual_class K { attributes: public Room location; }
agent P1 memberof G { location: X; }
conceptual_object Plan instanceof K { }
agent P2 memberof G { location: X; }
object Bus instanceof BaseClass { location: X; initial_facts: (current contains P1); (current contains P2); (current contains Plan);
 activities: move go() { location: Y; max_duration: 1; } workframes: workframe a { do { go(); } } }
