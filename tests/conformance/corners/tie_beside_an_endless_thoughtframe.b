// A thoughtframe that repeats for ever does not hide one that is tied with it.
// problem: divergence
// fails: always not A believes (A.seen = true)
agent A {
  attributes: public int n; public boolean seen;
  initial_beliefs: (current.n = 0);
  thoughtframes:
    thoughtframe spin { repeat: true; do { conclude((current.n = 1 - current.n)); } }
    thoughtframe see { do { conclude((current.seen = true)); } }
}
