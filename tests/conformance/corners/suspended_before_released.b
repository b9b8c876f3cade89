// At equal priority a suspended workframe comes before a released one, and that before a fresh one.
// holds: eventually (finished and A believes (A.order = 123))
agent A {
  attributes: public int order; public boolean shut; public boolean go; public boolean late;
  initial_beliefs: (current.order = 0); (current.shut = true);
  activities: primitive_activity work() { max_duration: 1; }
  workframes:
    workframe blocked {
      detectables: detectable d { detect((current.shut = true), dc: 0) then impasse; }
      do { conclude((current.go = true)); work(); conclude((current.order = current.order * 10 + 2)); }
    }
    workframe paused { when((current.go = true)) do { conclude((current.late = true)); work(); conclude((current.order = current.order * 10 + 1)); } }
    workframe urgent { priority: 1; when((current.late = true)) do { conclude((current.shut = false)); } }
    workframe fresh { when((current.late = true)) do { work(); conclude((current.order = current.order * 10 + 3)); } }
}
