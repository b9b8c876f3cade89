// A wait that never ends is infinite, however large the search, if no run reads an error.
// value infinity: max time from (fact (A.asked = true)) to (fact (A.n > 0) and fact (10 / A.n > 1))

agent A { attributes: public int n; public int k; public boolean asked; public boolean coin;
 initial_facts: (current.n = 0); initial_beliefs: (current.k = 0);
 activities: primitive_activity wait() { random: true; min_duration: 1; max_duration: 10; }
 workframes:
  workframe a { priority: 3; when(unknown(current.coin)) do { conclude((current.coin = false)); conclude((current.asked = true)); } }
  workframe b { priority: 3; when(unknown(current.coin)) do { conclude((current.coin = true)); } }
  workframe c { priority: 2; repeat: true; when(knownval(current.coin = true) and knownval(current.k < 3000)) do { wait(); conclude((current.k = current.k + 1)); } } }
