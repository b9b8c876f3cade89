// A move that was suspended counts as not begun once the mover has moved, and its route starts from the new place.
// holds: eventually (finished and time = 16 and fact (A.location = Q))
area P instanceof Building {}
area Q instanceof Building {}
area R instanceof Building {}
path PQ { area1: P; area2: Q; distance: 10; }
path PR { area1: P; area2: R; distance: 2; }
object Bell instanceof BaseClass {
  attributes: public boolean rung;
  activities: primitive_activity wait() { max_duration: 2; }
  workframes: workframe ring { do { wait(); conclude((current.rung = true)); } }
}
agent A {
  location: P;
  activities:
    move walk(Building to) { location: to; }
    composite_activity trip() { workframes: workframe leg { do { walk(Q); } } }
  workframes:
    workframe main { detectables: detectable hear { detect((Bell.rung)); } do { trip(); } }
    workframe answer { priority: 1; when((Bell.rung = true)) do { walk(R); } }
}
