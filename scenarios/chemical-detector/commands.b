// A specification: a command for each reading. It can fall silent anywhere but between those two.

agent Cycle {
  attributes: public symbol phase;
  initial_beliefs: (current.phase = ready);
  activities: primitive_activity pause() { max_duration: 1; }
  workframes:
    workframe read {
      repeat: true; when(knownval(current.phase = ready)) do { pause(); conclude((current.phase = asked)); }
    }
    workframe command {
      repeat: true; when(knownval(current.phase = asked)) do { conclude((current.phase = commanded)); }
    }
    workframe take { repeat: true; when(knownval(current.phase = commanded)) do { conclude((current.phase = taken)); } }
    workframe answer { repeat: true; when(knownval(current.phase = taken)) do { conclude((current.phase = ready)); } }
    workframe idle { repeat: true; when(knownval(current.phase != asked)) do { pause(); } }
}
