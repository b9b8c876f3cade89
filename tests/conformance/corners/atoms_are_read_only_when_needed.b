// An atom is read from left to right, and only in the states that its temporal operators look at.
// holds: fact (10 / A.n = 5)
// holds: eventually fact (10 / A.n = 10)
// holds: fact (10 / A.n > 0) until fact (A.n = 0)
// holds: always (fact (A.n = 0) or fact (10 / A.n > 0))
// holds: always (fact (A.n = 2) -> eventually fact (10 / A.n = 10))
// holds: whenever (fact (A.n > 0)) (fact (10 / A.n > 0))
// inconclusive: always (fact (10 / A.n > 0) or fact (A.n = 0))
// inconclusive: always not fact (10 / A.n = 3)
// inconclusive: always (fact (A.n = 1) -> eventually not fact (10 / A.n = 10))
// holds: possible (fact (10 / A.n = 5))
// inconclusive: possible (fact (10 / A.n = 3))
// inconclusive: max probability (eventually fact (10 / A.n = 3))
// inconclusive: max time from (fact (A.n = 1)) to (fact (10 / A.n = 3))
// value 1: min probability (within 1 (fact (10 / A.n = 10)))
// value 0: min probability (within 1 (fact (10 / A.n = 3)))
agent A {
  attributes: public int n;
  initial_beliefs: (current.n = 2);
  initial_facts: (current.n = 2);
  activities: primitive_activity tick() { max_duration: 1; }
  workframes: workframe down { repeat: true; when((current.n > 0)) do { tick(); conclude((current.n = current.n - 1)); } }
}
