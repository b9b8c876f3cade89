// A detectable notices all pairs of a subject and name, and a transfer carries false pairs and bare concepts.
// holds: eventually (A believes (B likes C is false) and A believes (B likes A))
// holds: always not A believes (C likes A)
// holds: eventually (C believes (B likes C is false) and C believes (B likes A))
// holds: eventually (B believes (A.n = 4) and B believes (A likes C))
// holds: always not B believes (C.n)
group G { attributes: public int n; relations: public G likes; }
agent B memberof G { initial_facts: (current likes A); (current likes C is false); }
agent C memberof G { initial_facts: (current likes A); }
agent A memberof G {
  initial_beliefs: (current.n = 4); (current likes C); (C.n = 2);
  activities:
    communicate pairs() { max_duration: 1; with: C; about: send(B likes ? is true); }
    communicate all() { max_duration: 1; with: B; about: send(current); }
  workframes: workframe w { detectables: detectable d { detect((B likes B)); } do { pairs(); all(); } }
}
