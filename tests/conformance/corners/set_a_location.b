// A --set replaces a location field, and with it who is seen at the start.
// options: --set A.location=Q
// holds: always (fact (A.location = Q) and A believes (A.location = Q) and C believes (A.location = Q) and not B believes (A.location))
// holds: always (A believes (C.location = Q) and not A believes (B.location))
area P instanceof Building {}
area Q instanceof Building {}
group G { location: P; }
agent A memberof G {}
agent B memberof G {}
agent C { location: Q; }
