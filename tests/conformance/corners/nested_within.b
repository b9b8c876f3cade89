// A deadline can stand under any other operator, and within 0 means later in the same instant.
// holds: always (fact (A.n = 1) -> within 3 (fact (A.n = 2)))
// fails: always (fact (A.n = 1) -> within 2 (fact (A.n = 2)))
// holds: always eventually within 0 (fact (A.n = 2))
// holds: always eventually not within 2 (fact (A.n = 2))
// holds: always (within 1 (fact (A.n = 2)) or within 4 (fact (A.n = 1)))
// holds: whenever (fact (A.n = 1)) (not within 2 (fact (A.n = 2)))
// fails: always (fact (A.n = 1) -> not within 2 (fact (A.n = 2)))
// holds: (not within 1 (fact (A.n = 2))) until (time = 2)
// fails: (not within 1 (fact (A.n = 2))) until (time = 3)
// holds: possible (fact (A.n = 1) and within 0 (fact (A.n = 2)))
// fails: possible (settled and fact (A.n = 1) and within 0 (fact (A.n = 2)))
// holds: always (within 0 (settled))
// holds: always (within 1 (fact (A.n = 2)) -> within 2 (fact (A.n = 2)))
// fails: eventually always within 2 (fact (A.n = 2))
// holds: eventually always within 3 (fact (A.n = 2))
// fails: always (within 1 (not settled))
agent A {
  attributes: public int n;
  activities: primitive_activity work(int d) { max_duration: d; }
  workframes:
    workframe main { repeat: true; do { conclude((current.n = 1)); work(3); conclude((current.n = 2)); work(4); } }
}
