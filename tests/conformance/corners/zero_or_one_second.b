// Whether a random duration is 0 shows only in the finish round, after the choices of the think round.
// value 0.5: max probability (eventually (finished and ((time = 0 and fact (B.short = true)) or (time = 1 and fact (B.short = false)))))
// value 0.5: min probability (eventually (finished and ((time = 0 and fact (B.short = true)) or (time = 1 and fact (B.short = false)))))
// value 0.5: <<B>> max probability (eventually (finished and ((time = 0 and fact (B.short = true)) or (time = 1 and fact (B.short = false)))))
// holds: race free
// fails: deterministic
agent A {
  activities: primitive_activity work() { random: true; min_duration: 0; max_duration: 1; }
  workframes: workframe w { do { work(); } }
}
agent B {
  attributes: public boolean short;
  workframes:
    workframe yes { when(unknown(current.short)) do { conclude((current.short = true)); } }
    workframe no { when(unknown(current.short)) do { conclude((current.short = false)); } }
}
