// A member that gives an attribute another type is not like the others.
// fails: forall c in C: eventually fact (c.x > 1.2)
// holds: eventually exists c in C: fact (c.x > 1.2)

class C { attributes: public double x; public boolean done; initial_facts: (current.done = false);
 activities: primitive_activity w() { max_duration: 1; }
 workframes: workframe a { do { w(); conclude((current.x = 1.5)); w(); conclude((current.done = true)); } } }
object A instanceof C { }
object B instanceof C { attributes: public int x; }
