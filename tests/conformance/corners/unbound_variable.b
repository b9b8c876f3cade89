// An unbound variable matches anything of its type in a transfer, and a conclude that needs it is skipped.
// holds: eventually (finished and B believes (X.n = 1) and not B believes (Y.n) and fact (A.done = true) and not fact (X.n))
class Part { attributes: public int n; }
class Bolt extends Part {}
object X instanceof Bolt {}
object Y instanceof Part {}
agent B {}
agent A {
  attributes: public boolean done;
  initial_beliefs: (X.n = 1); (Y.n = 2);
  activities: communicate tell(Bolt p) { with: B; about: send(p.n); }
  workframes: workframe w { variables: forone(Bolt) p; do { tell(p); conclude((p.n = 5)); conclude((current.done = true)); } }
}
