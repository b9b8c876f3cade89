// The instant that --until names is run in full, so a deadline at it is decided.
// options: --until 2
// value 0.5: min probability (within 2 (fact (A.done = true)))
// value 0.25: max probability (within 1 (fact (A.done = true)))
// fails: within 2 (fact (A.done = true))
// inconclusive: within 3 (fact (A.done = true))
// inconclusive: terminates
// inconclusive: possible (time = 3)
// inconclusive: max probability (eventually fact (A.done = true))
// inconclusive: max time from (true) to (fact (A.done = true))
// inconclusive: min expected time until (fact (A.done = true))
// value 1: min time from (true) to (fact (A.done = true))
// holds: always (time <= 2)
// holds: deadlock free
// holds: divergence free
// fails: always (time >= 2 -> eventually time < 2)
agent A {
  attributes: public boolean done;
  activities: primitive_activity work() { random: true; min_duration: 1; max_duration: 4; }
  workframes: workframe main { do { work(); conclude((current.done = true)); } }
}
