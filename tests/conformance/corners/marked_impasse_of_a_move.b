// A when(N) detectable that put a move in impasse stays live when another move makes that one count as not begun.
// holds: always (time > 5 -> not A does go)
// fails: deadlock free
area P instanceof Building {}
area Q instanceof Building {}
area R instanceof Building {}
agent A {
  location: P;
  attributes: public boolean blocked;
  initial_facts: (current.blocked = true);
  activities: move walk(Building to) { max_duration: 10; location: to; }
  workframes:
    workframe go {
      priority: 2;
      detectables: detectable d { when(50) detect((current.blocked = true)) then impasse; }
      do { walk(Q); }
    }
    workframe other { priority: 1; do { walk(R); } }
}
