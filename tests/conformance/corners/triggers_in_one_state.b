// A trigger is its first true state only, and a response in that same state takes no time.
// value 0: max time from (fact (A.n = 1)) to (fact (A.n >= 1))
// value 3: min time from (fact (A.n = 1)) to (fact (A.n = 2))
// value 3: max time from (settled and fact (A.n = 1)) to (not settled)
// value 4: max time from (fact (A.n = 2)) to (finished)
// value 2: min time from (time > 4) to (finished)
// value infinity: max time from (finished) to (not settled)
// holds: whenever (time >= 2) (time = 2 and settled)
// holds: whenever (time >= 3) (time = 3 and not settled)
// holds: whenever (A idle) (time = 0 or time = 7)
// fails: always (finished -> within 5 (time = 8))
// holds: always (finished -> within 0 (finished))
// value 0: max probability (always (A does work -> within 3 (A idle)))
// value 1: min probability (always (A does work -> within 7 (A idle)))
agent A {
  attributes: public int n;
  activities: primitive_activity work(int d) { max_duration: d; }
  workframes: workframe w { do { conclude((current.n = 1)); work(3); conclude((current.n = 2)); work(4); } }
}
