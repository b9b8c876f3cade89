// An activity that finishes as an abort comes to hold has its effect, and the concludes after it are performed.
// holds: eventually (finished and time = 5 and fact (A.n = 1) and fact (A.location = Q))
// holds: race free
area Q instanceof Building {}
object Bell instanceof BaseClass {
  attributes: public boolean rung;
  activities: primitive_activity wait() { max_duration: 5; }
  workframes: workframe ring { do { wait(); conclude((current.rung = true)); } }
}
agent A {
  attributes: public int n;
  activities: move walk() { max_duration: 5; location: Q; }
  workframes:
    workframe w {
      detectables: detectable d { detect((Bell.rung = true)) then abort; }
      do { walk(); conclude((current.n = 1)); walk(); conclude((current.n = 2)); }
    }
}
