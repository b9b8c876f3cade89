// A breach decides if no error is read before it, and `within` reads nothing after its deadline.
// fails: always (fact (10 / A.n > 0) -> within 1 (fact (A.n = 0)))
// fails: always fact (10 / A.n > 0) and always fact (A.n > 2)
// fails: whenever (fact (10 / A.n > 0)) (fact (A.n = 4) until fact (A.n = 0))
// fails: within 2 (fact (10 / A.n = 7))
// fails: always (fact (A.n = 4) -> within 3 (fact (10 / A.n = 7)))
// holds: not within 3 (fact (10 / A.n = 7))
// holds: possible (eventually fact (10 / A.n = 7) or fact (A.n = 2))
// inconclusive: within 4 (fact (10 / A.n = 7))
// inconclusive: always (fact (10 / A.n > 0) -> within 9 (fact (A.n = 7)))
// inconclusive: always fact (10 / A.n > 0) and always fact (A.n > 0)
agent A {
  attributes: public int n;
  initial_beliefs: (current.n = 4);
  initial_facts: (current.n = 4);
  activities: primitive_activity tick() { max_duration: 1; }
  workframes: workframe down { repeat: true; when((current.n > -2)) do { tick(); conclude((current.n = current.n - 1)); } }
}
