// A certainty above 100 is refused.
// rejected: 101
agent A { attributes: public int n; workframes: workframe w { do { conclude((current.n = 1), bc: 101); } } }
