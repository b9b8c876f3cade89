// A turn that never ends does not hide the turns that could come before it.
// problem: divergence
// fails: always not fact (B.seen = true)
// value 1: max probability (eventually fact (B.seen = true))
// value 0: min probability (eventually fact (B.seen = true))
agent A {
  attributes: public int n;
  initial_beliefs: (current.n = 0);
  thoughtframes: thoughtframe spin { repeat: true; do { conclude((current.n = 1 - current.n)); } }
}
agent B {
  attributes: public boolean seen;
  workframes: workframe see { do { conclude((current.seen = true)); } }
}
