// A whole map is copied on one draw, and the target's other entries stay.
// value 0.5: min probability (eventually (A believes (A.to(1) = 1) and A believes (A.to(2) = 2)))
// holds: always (A believes (A.to(1)) <-> A believes (A.to(2)))
// holds: always A believes (A.to(3) = 3)
agent A {
  attributes: public map from; public map to; public map empty;
  initial_beliefs: (current.from(1) = 1); (current.from(2) = 2); (current.to(3) = 3);
  workframes: workframe w { do { conclude((current.to = current.from), bc: 50); conclude((current.to = current.empty)); } }
}
