// Time spent suspended does not count towards a when(N).
// holds: eventually (finished and time = 12)
// holds: always not fact (A.done = true)
object Bell instanceof BaseClass {
  attributes: public boolean rung;
  activities: primitive_activity wait() { max_duration: 2; }
  workframes: workframe ring { do { wait(); conclude((current.rung = true)); } }
}
agent A {
  attributes: public boolean done;
  activities: primitive_activity work(int d) { max_duration: d; }
  workframes:
    workframe main {
      detectables:
        detectable hear { detect((Bell.rung)); }
        detectable half { when(50) detect((Bell.rung = true)) then abort; }
      do { work(10); conclude((current.done = true)); }
    }
    workframe answer { priority: 1; when((Bell.rung = true)) do { work(7); } }
}
