// A random duration makes a model non-deterministic, but is no race.
// fails: deterministic
// holds: race free
agent A {
  activities: primitive_activity work() { random: true; min_duration: 1; max_duration: 2; }
  workframes: workframe w { repeat: true; do { work(); } }
}
