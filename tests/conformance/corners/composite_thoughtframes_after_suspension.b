// A composite's thoughtframes rest while its caller is suspended, and its record of started frames outlasts that.
// holds: always (A does urgent -> not A believes (A.noted))
// holds: eventually (finished and time = 6 and A believes (A.noted = true) and A believes (A.runs = 1))
agent A {
  attributes: public int runs; public boolean call; public boolean cue; public boolean noted;
  initial_beliefs: (current.runs = 0);
  activities:
    primitive_activity work() { max_duration: 2; }
    composite_activity nest() {
      workframes:
        workframe first { priority: 2; do { conclude((current.runs = current.runs + 1)); } }
        workframe second { priority: 1; do { work(); conclude((current.call = true)); work(); } }
      thoughtframes: thoughtframe note { when((current.cue = true)) do { conclude((current.noted = true)); } }
    }
  workframes:
    workframe main { do { nest(); } }
    workframe urgent { priority: 1; when((current.call = true)) do { conclude((current.cue = true)); work(); } }
}
