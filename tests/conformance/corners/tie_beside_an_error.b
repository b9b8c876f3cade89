// A thoughtframe that meets an error does not hide one that is tied with it.
// problem: error
// fails: always not A believes (A.seen = true)
agent A {
  attributes: public int n; public boolean seen;
  initial_beliefs: (current.n = 0);
  thoughtframes:
    thoughtframe bad { do { conclude((current.n = 1 / current.n)); } }
    thoughtframe see { do { conclude((current.seen = true)); } }
}
