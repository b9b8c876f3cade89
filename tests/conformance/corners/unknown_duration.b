// A duration that is unknown is a run-time error.
// problem: error
agent A {
  attributes: public int n;
  initial_beliefs: (current.n = unknown);
  activities: primitive_activity work(int d) { max_duration: d; }
  workframes: workframe w { do { work(current.n); } }
}
