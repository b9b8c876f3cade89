// A random duration keeps its odds across a suspension, and one that may be 0 ends at once with its share of them.
// value 8: min expected time until (fact (A.done = true))
// value 8: max expected time until (fact (A.done = true))
// value 0.2: max probability (eventually (time = 0 and fact (A.done = true)))
// value 0.4: min probability (within 11 (fact (A.done = true)))
// value 0.6: max probability (within 12 (fact (A.done = true)))
// value 14: max time from (true) to (fact (A.done = true))
// value 0: min time from (true) to (fact (A.done = true))
object Bell instanceof BaseClass {
  attributes: public boolean rung;
  activities: primitive_activity wait() { max_duration: 1; }
  workframes: workframe ring { do { wait(); conclude((current.rung = true)); } }
}
agent A {
  attributes: public boolean done;
  activities:
    primitive_activity work() { random: true; min_duration: 0; max_duration: 4; }
    primitive_activity talk() { max_duration: 10; }
  workframes:
    workframe main {
      detectables: detectable hear { detect((Bell.rung)); }
      do { work(); conclude((current.done = true)); }
    }
    workframe answer { priority: 1; when((Bell.rung = true)) do { talk(); } }
}
