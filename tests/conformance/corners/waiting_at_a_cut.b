// A wait that is still going on at the cut may or may not be a deadlock.
// options: --until 30
// inconclusive: deadlock free
agent Guest {
  attributes: public boolean called;
  activities:
    composite_activity await() {
      end_condition: detectable;
      detectables: detectable call { detect((current.called = true)) then end_activity; }
    }
  workframes: workframe queue { do { await(); } }
}
agent Host {
  activities: primitive_activity cook() { max_duration: 60; }
  workframes: workframe serve { do { cook(); conclude((Guest.called = true)); } }
}
