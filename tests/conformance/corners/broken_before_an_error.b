// A run that decides a property before it reads an error still decides it.
// fails: always fact (C.n + 10 / (C.n - 12) < 3)
// holds: possible (fact (10 / (12 - C.n) = 1))
// holds: always (fact (C.n != 12) and eventually true and fact (10 / (C.n - 12) < 1) and true or fact (C.n = 12))

agent C { attributes: public int n; initial_beliefs: (current.n = 0); initial_facts: (current.n = 0);
  activities: primitive_activity wait() { max_duration: 1; }
  workframes: workframe step { repeat: true; when(knownval(current.n < 12)) do { wait(); conclude((current.n = current.n + 1)); } } }
