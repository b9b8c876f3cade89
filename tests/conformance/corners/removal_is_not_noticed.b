// A fact that a delete removes is not noticed, so the belief and the impasse stay.
// fails: deadlock free
// holds: eventually (finished and A believes (Door.shut = true) and not fact (Door.shut))
// holds: eventually (finished and time = 6 and fact (O.done = true))
object Door instanceof BaseClass { attributes: public boolean shut; initial_facts: (current.shut = true); }
agent B { activities: primitive_activity work() { max_duration: 2; } workframes: workframe w { do { work(); delete Door; } } }
agent A {
  activities: primitive_activity work() { max_duration: 4; }
  workframes: workframe w { detectables: detectable d { detect((Door.shut = true)) then impasse; } do { work(); } }
}
object O instanceof BaseClass {
  attributes: public boolean done;
  activities: primitive_activity work() { max_duration: 4; }
  workframes: workframe w { detectables: detectable d { detect((Door.shut = true)) then impasse; } do { work(); conclude((current.done = true)); } }
}
