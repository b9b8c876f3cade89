// A random duration that a when(N) needs is known from the start, so a later free choice can follow it.
// value 1: max probability (eventually (finished and ((time = 2 and fact (B.short = true)) or (time = 3 and fact (B.short = false)))))
// value 0: min probability (eventually (finished and ((time = 2 and fact (B.short = true)) or (time = 3 and fact (B.short = false)))))
// value 0: <<A>> max probability (eventually (finished and ((time = 2 and fact (B.short = true)) or (time = 3 and fact (B.short = false)))))
// value 0.5: <<B>> max probability (eventually (finished and ((time = 2 and fact (B.short = true)) or (time = 3 and fact (B.short = false)))))
agent A {
  attributes: public boolean x;
  activities: primitive_activity work() { random: true; min_duration: 2; max_duration: 3; }
  workframes: workframe w { detectables: detectable d { when(100) detect((current.x)); } do { work(); } }
}
agent B {
  attributes: public boolean short;
  workframes:
    workframe yes { when(unknown(current.short)) do { conclude((current.short = true)); } }
    workframe no { when(unknown(current.short)) do { conclude((current.short = false)); } }
}
