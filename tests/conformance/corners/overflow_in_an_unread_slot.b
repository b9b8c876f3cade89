// An overflow in a first step is a run-time error even in a slot that nothing else reads.
// problem: error
// inconclusive: terminates
agent A {
  attributes: public int n;
  initial_beliefs: (current.n = 9223372036854775807);
  workframes: workframe w { do { conclude((current.n = current.n + 1)); } }
}
