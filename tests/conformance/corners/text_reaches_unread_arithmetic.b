// Arithmetic on text that came out of a map is a run-time error, even if nothing reads the result.
// problem: error
agent A {
  attributes: public map m; public int n; public int k;
  initial_beliefs: (current.m(1) = "text");
  activities: primitive_activity work() { max_duration: 1; }
  workframes: workframe w { do { conclude((current.n = current.m(1))); work(); conclude((current.k = current.n + 1)); } }
}
