// A count reads the members in their order, so an error in it tells alike members apart.
// inconclusive: always count (c in C: fact (10 / c.d > 0)) > 0

object Desk instanceof BaseClass { attributes: public boolean taken; initial_facts: (current.taken = false); }
class C { attributes: public int d; initial_facts: (current.d = 1);
 activities: primitive_activity w() { max_duration: 1; }
 workframes: workframe a { when(knownval(Desk.taken = false)) do { conclude((Desk.taken = true)); w(); conclude((current.d = 0)); } } }
object A instanceof C { }
object B instanceof C { }
