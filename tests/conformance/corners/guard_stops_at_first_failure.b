// Conditions are tested left to right, so an earlier one protects a later division.
// holds: terminates
agent A {
  attributes: public int n; public int k;
  initial_beliefs: (current.n = 0); (current.k = 0);
  thoughtframes:
    thoughtframe plain { when((current.n != 0) and (6 / current.n = 2)) do { conclude((current.k = 1)); } }
    thoughtframe bound { variables: foreach(int) v; when((v != 0) and (v = current.n) and (6 / v = 2)) do { conclude((current.k = 1)); } }
}
