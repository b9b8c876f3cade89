// An inner workframe in impasse notices again when its caller resumes, and stays in impasse if the fact still holds.
// holds: eventually (finished and time = 24 and fact (A.done = true))
// holds: always (time < 20 -> not A does step)
object Door instanceof BaseClass {
  attributes: public boolean shut;
  initial_facts: (current.shut = true);
  activities: primitive_activity wait() { max_duration: 20; }
  workframes: workframe open { do { wait(); conclude((current.shut = false)); } }
}
agent A {
  attributes: public boolean done; public boolean call;
  activities:
    primitive_activity work(int d) { max_duration: d; }
    primitive_activity step() { max_duration: 4; }
    composite_activity nest() {
      workframes:
        workframe enter {
          priority: 2;
          detectables: detectable d { detect((Door.shut = true)) then impasse; }
          do { step(); }
        }
        workframe fidget { priority: 1; do { work(2); conclude((current.call = true)); } }
    }
  workframes:
    workframe main { do { nest(); conclude((current.done = true)); } }
    workframe answer { priority: 5; when((current.call = true)) do { conclude((Door.shut = false), fc: 0); work(3); } }
}
