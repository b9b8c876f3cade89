// A futile workframe becomes eligible again when someone else changes the fact that it concludes.
// holds: eventually (finished and time = 2 and fact (A.on = true))
// holds: possible (fact (A.on = false))
agent A { attributes: public boolean on; workframes: workframe keep { repeat: true; do { conclude((current.on = true)); } } }
agent B {
  activities: primitive_activity work() { max_duration: 2; }
  workframes: workframe w { do { work(); conclude((A.on = false)); } }
}
