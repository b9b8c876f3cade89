// An integer to a negative power is a run-time error, even if nothing reads the result.
// problem: error
agent A {
  attributes: public int e; public int n;
  initial_beliefs: (current.e = 1);
  activities: primitive_activity work() { max_duration: 1; }
  workframes: workframe w { do { conclude((current.e = -1)); work(); conclude((current.n = 2 ^ current.e)); } }
}
