// A when(N) detectable that caused an impasse stays live until the release, and does not look again.
// holds: eventually (finished and time = 13 and fact (A.done = true))
object Door instanceof BaseClass {
  attributes: public boolean shut;
  initial_facts: (current.shut = true);
  activities: primitive_activity wait(int d) { max_duration: d; }
  workframes: workframe swing { do { wait(8); conclude((current.shut = false)); wait(1); conclude((current.shut = true)); } }
}
agent A {
  attributes: public boolean done;
  activities: primitive_activity work() { max_duration: 10; }
  workframes:
    workframe w {
      detectables: detectable d { when(50) detect((Door.shut = true)) then impasse; }
      do { work(); conclude((current.done = true)); }
    }
}
