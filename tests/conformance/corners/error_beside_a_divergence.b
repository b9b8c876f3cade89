// An error and a divergence in two turns of one round are both reported.
// problem: error
// problem: divergence
agent A {
  attributes: public int n;
  initial_beliefs: (current.n = 0);
  thoughtframes: thoughtframe spin { repeat: true; do { conclude((current.n = 1 - current.n)); } }
}
agent B {
  attributes: public int n;
  initial_beliefs: (current.n = 0);
  thoughtframes: thoughtframe bad { do { conclude((current.n = 1 / current.n)); } }
}
