// A trigger whose deadline is at or before the cut is decided there, and a later one is left open.
// options: --until 5
// fails: always (time = 2 -> within 3 (fact (A.done = true)))
// inconclusive: always (time = 3 -> within 3 (fact (A.done = true)))
// holds: always (time = 3 -> within 2 (time = 5))
// fails: eventually (time = 4 and fact (A.done = true))
// inconclusive: eventually (time = 6 and fact (A.done = true))
// fails: (not fact (A.done)) until (time < 5 and fact (A.done))
// holds: always not within 9 (fact (A.done = true))
// value 0: max probability (within 5 (fact (A.done = true)))
// inconclusive: max probability (within 6 (fact (A.done = true)))
// value 4: min expected time until (time = 4)
// value 5: max expected time until (time = 5)
// value 0: max probability (always (time = 2 -> within 3 (fact (A.done = true))))
// holds: deterministic
agent A {
  attributes: public boolean done;
  activities: primitive_activity work() { max_duration: 6; }
  workframes: workframe w { do { work(); conclude((current.done = true)); } }
}
