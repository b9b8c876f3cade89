// div and mod truncate doubles too, values of different types are unequal, and only numbers are ordered.
// holds: eventually (finished and A believes (A.q = 3) and A believes (A.r = 1.5) and A believes (A.n = -2))
// holds: always (A believes (A.m(1) != A.m(2)) and not A believes (A.m(2) < A.m(3)) and not A believes (A.m(2) >= A.m(3)))
// holds: always (A believes (A.m(1) = 1.0) and A believes (A.m(4) != 1) and not A believes (A.m(4) + 1 != 1))
agent A {
  attributes: public double q; public double r; public int n; public map m;
  initial_beliefs: (current.m(1) = 1); (current.m(2) = "1"); (current.m(3) = "2"); (current.m(4) = unknown);
  workframes: workframe w { do { conclude((current.q = 7.5 div 2)); conclude((current.r = 7.5 mod 2)); conclude((current.n = -2.9)); } }
}
