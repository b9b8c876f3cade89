// A message to a deleted performer is lost, and no variable ranges over it, though beliefs about it remain.
// holds: eventually (finished and time = 6 and not B believes (A.n) and C believes (C.count = 2) and C believes (B.n = 1))
group G { attributes: public int n; public int count; }
agent B memberof G {}
agent A memberof G {
  initial_beliefs: (current.n = 1);
  activities: communicate tell() { max_duration: 6; with: B, C; about: send(current.n); }
  workframes: workframe w { do { tell(); } }
}
agent D { workframes: workframe w { do { delete B; } } }
agent C memberof G {
  initial_beliefs: (B.n = 1); (C.n = 1); (current.count = 0);
  thoughtframes:
    thoughtframe each { variables: foreach(G) g; when((A.n = 1) and (g.n = 1)) do { conclude((current.count = current.count + 1)); } }
}
