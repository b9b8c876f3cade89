// A repeating workframe that is aborted as soon as it starts is not futile.
// problem: divergence
agent A {
  attributes: public boolean on;
  initial_beliefs: (current.on = true);
  activities: primitive_activity work() { max_duration: 4; }
  workframes: workframe w { repeat: true; detectables: detectable d { detect((current.on = true)) then abort; } do { work(); } }
}
