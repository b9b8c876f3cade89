// A composite's frames and detectables see its parameters, at any depth.
// holds: eventually (finished and time = 5 and fact (Y.n = 5) and not fact (X.n))
class Part { attributes: public int n; }
object X instanceof Part {}
object Y instanceof Part {}
agent A {
  activities:
    primitive_activity work(int d) { max_duration: d; }
    composite_activity outer(Part p, int goal) {
      end_condition: detectable;
      detectables: detectable d { detect((p.n = goal)) then end_activity; }
      activities:
        composite_activity inner(int extra) { workframes: workframe w { do { work(goal); conclude((p.n = goal + extra)); work(9); } } }
      workframes: workframe w { do { inner(0); } }
    }
  workframes: workframe w { do { outer(Y, 5); } }
}
