// The rule that meets an error has no effect, so its earlier concludes are never seen.
// problem: error
// inconclusive: possible (fact (A.early = true))
// inconclusive: always not fact (A.early = true)
// inconclusive: possible (finished)
agent A {
  attributes: public int n; public boolean early;
  initial_beliefs: (current.n = 0);
  workframes: workframe main { do { conclude((current.early = true)); conclude((current.n = 1 / current.n)); } }
}
