// A tie that can be broken the same way for ever is a divergence, and counts against the worst case only.
// problem: divergence
// value 0: min probability (eventually finished)
// value 1: max probability (eventually finished)
// value 3: min expected time until (finished)
// value infinity: max expected time until (finished)
// value 3: <<A>> min expected time until (finished)
// value infinity: <<B>> min expected time until (finished)
// fails: deterministic
// holds: race free
agent B {}
agent A {
  attributes: public boolean done;
  activities: primitive_activity work(int d) { max_duration: d; }
  workframes:
    workframe spin { repeat: true; when(unknown(current.done)) do { work(0); } }
    workframe stop { do { work(3); conclude((current.done = true)); } }
}
