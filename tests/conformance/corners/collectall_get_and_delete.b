// A step with a collectall variable has its effect for each value, and takes its time once.
// holds: eventually (finished and time = 5)
// holds: eventually (time = 2 and fact (A contains X) and fact (A contains Y))
// holds: eventually (finished and not fact (X.n) and not fact (Y.n) and not fact (A contains X) and fact (Z.n = 2))
class Part { attributes: public int n; initial_facts: (current.n = 2); }
object X instanceof Part {}
object Y instanceof Part {}
object Z instanceof Part {}
agent A {
  initial_beliefs: (X.n = 1); (Y.n = 1);
  activities: get take(Part p) { max_duration: 2; items: p; } primitive_activity work() { max_duration: 3; }
  workframes: workframe w { variables: collectall(Part) p; when((p.n = 1)) do { take(p); work(); delete p; } }
}
