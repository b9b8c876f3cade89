// At a cut, conjuncts that could each be mended may be broken together.
// options: --until 5
// fails: within 50 (fact (A.x = 1)) and always not fact (A.x = 1)

agent A { attributes: public int x;
 initial_beliefs: (current.x = 0); initial_facts: (current.x = 0);
 activities: primitive_activity p() { random: true; min_duration: 10; max_duration: 20; }
 workframes: workframe w { repeat: false; do { p(); conclude((current.x = 1)); p(); conclude((current.x = 2)); } } }
