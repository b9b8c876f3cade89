// An unbound variable in a detectable matches only values for which the whole test is true.
// holds: eventually (finished and time = 4)
agent A {
  attributes: public int n;
  initial_facts: (current.n = unknown);
  activities: primitive_activity work() { max_duration: 4; }
  workframes: workframe w { variables: forone(int) v; detectables: detectable d { detect((current.n > v)) then abort; } do { work(); } }
}
