// A response is one however it is written.
// value 0.5: min probability (always (fact (A.asked) -> eventually fact (A.told)))
// value 0.5: min probability (always (not fact (A.asked) or eventually fact (A.told)))
// value 0.5: min probability (not eventually (fact (A.asked) and always not fact (A.told)))
// value 0.5: min probability (always (within 3 (fact (A.told)) or not fact (A.asked)))
// value 0.5: max probability (not always not fact (A.told))
// holds: always (not fact (A.asked) or within 3 (finished))
// fails: always (within 2 (finished) or not fact (A.asked))
// holds: not eventually (fact (A.asked) and not within 3 (finished))
agent A {
  attributes: public boolean asked; public boolean told;
  activities: primitive_activity think() { max_duration: 3; }
  workframes: workframe answer { do { conclude((current.asked = true)); think(); conclude((current.told = true), fc: 50); } }
}
