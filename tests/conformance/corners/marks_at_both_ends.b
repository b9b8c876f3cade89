// A when(0) looks as the activity begins, a when(100) can still drop it, and neither looks at one of no duration or a composite.
// holds: eventually (finished and time = 10 and fact (A.stage = 2) and not fact (B.stage))
// holds: always (settled -> not B does main)
group G {
  attributes: public int stage; public boolean on;
  initial_facts: (current.on = true);
  activities:
    primitive_activity work(int d) { max_duration: d; }
    composite_activity nest() { workframes: workframe inner { do { work(4); } } }
}
agent A memberof G {
  workframes:
    workframe main {
      detectables: detectable d { when(100) detect((current.on = true)) then abort; }
      do { work(0); conclude((current.stage = 1)); nest(); conclude((current.stage = 2)); work(6); conclude((current.stage = 3)); }
    }
}
agent B memberof G {
  workframes:
    workframe main {
      detectables: detectable d { when(0) detect((current.on = true)) then abort; }
      do { work(6); conclude((current.stage = 3)); }
    }
}
