// A run-time error counts as a change, so a repeating frame that meets one is taken.
// problem: error
agent A {
  attributes: public int n;
  initial_beliefs: (current.n = 0);
  thoughtframes: thoughtframe t { repeat: true; do { conclude((current.n = 0 / current.n)); } }
}
