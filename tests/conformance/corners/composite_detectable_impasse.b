// A composite's impasse detectable sets its caller aside, and the inner workframe later resumes for the time it had left.
// holds: eventually (finished and time = 15 and fact (A.done = true))
// holds: always (settled and time >= 3 and time < 8 -> A idle and not A does inner and not A does nest)
// holds: always (time < 8 -> not A believes (Door.noise))
object Door instanceof BaseClass {
  attributes: public boolean shut; public boolean noise;
  activities: primitive_activity wait(int d) { max_duration: d; }
  workframes:
    workframe swing {
      do { wait(3); conclude((current.shut = true)); wait(1); conclude((current.noise = true)); wait(4); conclude((current.shut = false)); }
    }
}
agent A {
  attributes: public boolean done;
  activities:
    primitive_activity work() { max_duration: 10; }
    composite_activity nest() {
      detectables: detectable d { detect((Door.shut = true)) then impasse; }
      workframes: workframe inner { detectables: detectable n { detect((Door.noise = false)) then impasse; } do { work(); } }
    }
  workframes: workframe main { do { nest(); conclude((current.done = true)); } }
}
