// A resumed activity does not repeat its start effect.
// holds: always not B believes (A.n = 2)
// holds: eventually (finished and time = 5 and B believes (A.n = 1))
agent B {
  attributes: public boolean ping;
  initial_beliefs: (current.ping = true);
  activities: communicate poke() { max_duration: 2; with: A; about: send(current.ping); }
  workframes: workframe w { do { poke(); } }
}
agent A {
  attributes: public int n;
  initial_beliefs: (current.n = 1);
  activities: communicate tell() { max_duration: 5; with: B; about: send(current.n); when: start; }
  workframes:
    workframe w { do { tell(); } }
    workframe bump { priority: 1; when((B.ping = true)) do { conclude((current.n = 2)); } }
}
