// Each hour, each of three pumps may be out for that hour. The plant floods if all three are.
class Pump { attributes: public boolean out; initial_facts: (current.out = false); }
object A instanceof Pump {}
object B instanceof Pump {}
object C instanceof Pump {}
object Plant instanceof BaseClass {
  attributes: public int hours; public double risk; public boolean flooded;
  initial_facts: (current.hours = 10); (current.risk = 0.2);
  activities: primitive_activity pump() { max_duration: 3600; }
  workframes:
    workframe flood {
      priority: 2;
      when(knownval(A.out = true) and knownval(B.out = true) and knownval(C.out = true))
      do { conclude((current.flooded = true)); }
    }
    workframe hour {
      repeat: true; priority: 1;
      when(knownval(current.hours > 0))
      do {
        conclude((A.out = false)); conclude((B.out = false)); conclude((C.out = false));
        conclude((A.out = true), fc: current.risk);
        conclude((B.out = true), fc: current.risk);
        conclude((C.out = true), fc: current.risk);
        pump();
        conclude((current.hours = current.hours - 1));
      }
    }
}
