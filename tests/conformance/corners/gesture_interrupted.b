// A gesture that is dropped has no end effect, so it stays.
// holds: eventually (finished and time = 2 and fact (A.gesture = wave) and B believes (A.gesture = wave))
area P instanceof Building {}
agent B {
  location: P;
  attributes: public boolean stop;
  activities: primitive_activity work() { max_duration: 2; }
  workframes: workframe w { do { work(); conclude((current.stop = true)); } }
}
agent A {
  location: P;
  activities: gesture greet() { max_duration: 5; gesture: wave; }
  workframes: workframe w { detectables: detectable d { detect((B.stop = true)) then abort; } do { greet(); } }
}
