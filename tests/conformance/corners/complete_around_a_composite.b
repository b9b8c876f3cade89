// Completing a caller skips the inner concludes, and performs its own concludes and deletes.
// holds: eventually (finished and time = 3 and fact (A.outer = true) and not fact (A.inner) and not fact (Door.shut))
object Door instanceof BaseClass {
  attributes: public boolean shut;
  activities: primitive_activity wait(int d) { max_duration: d; }
  workframes: workframe swing { do { wait(3); conclude((current.shut = true)); wait(50); } }
}
agent A {
  attributes: public boolean outer; public boolean inner;
  activities:
    primitive_activity work() { max_duration: 10; }
    composite_activity nest() { workframes: workframe w { do { work(); conclude((current.inner = true)); } } }
  workframes:
    workframe main {
      detectables: detectable d { detect((Door.shut = true)) then complete; }
      do { nest(); work(); delete Door; conclude((current.outer = true)); }
    }
}
