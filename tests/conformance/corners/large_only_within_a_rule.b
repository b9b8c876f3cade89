// A value that is large only in the middle of a rule still reaches the conclude that reads it.
// inconclusive: terminates
// problem: error

agent A {
  attributes: public int t; public int rate;
  initial_beliefs: (current.t = 3600); (current.rate = 0);
  activities: primitive_activity w() { max_duration: 1; }
  workframes: workframe f { when(knownval(current.t > 0)) do { w();
    conclude((current.t = current.t * 1000));
    conclude((current.rate = 100 / (3600000 - current.t)));
    conclude((current.t = current.t / 1000)); } }
}
