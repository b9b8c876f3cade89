// A query is inconclusive only where a run that meets an error could change it.
// problem: error
// inconclusive: max probability (eventually fact (A.done = true))
// inconclusive: min probability (always not fact (A.done = true))
// value 0.5: max probability (eventually A believes (A.n = 0))
// inconclusive: max time from (true) to (fact (A.done = true))
// inconclusive: min expected time until (fact (A.done = true))
// inconclusive: race free
// fails: deterministic
// inconclusive: always not fact (A.early = true)
// holds: possible (fact (A.done = true))
// inconclusive: possible (fact (A.early = true))
agent A {
  attributes: public int n; public int q; public boolean done; public boolean early;
  initial_beliefs: (current.n = 1);
  activities: primitive_activity work() { max_duration: 2; }
  workframes:
    workframe main {
      do { conclude((current.n = 0), bc: 50); work(); conclude((current.q = 1 / current.n)); conclude((current.done = true)); }
    }
}
