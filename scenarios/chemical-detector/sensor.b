// The vehicle's sensors: any series of readings and obstacles, or one fixed series.

agent Sensor {
  attributes:
    public boolean scripted;
    public int level; public boolean unanswered; public boolean obstacle;
  initial_beliefs: (current.scripted = false); (current.obstacle = true);
  activities:
    primitive_activity sniff() { max_duration: 2; }
    communicate reportGas() { with: GasAnalysis; about: send(current.level), send(current.unanswered); }
    communicate reportObstacle() { max_duration: 1; with: Movement; about: send(current.obstacle); }
    composite_activity awaitAnswer() {
      end_condition: detectable;
      detectables: detectable answered { detect((current.unanswered = false)) then end_activity; }
    }
    composite_activity reading(int amount) {
      workframes:
        workframe wf_read {
          do {
            sniff();
            conclude((current.level = amount));
            conclude((current.unanswered = true));
            reportGas();
            awaitAnswer();
          }
        }
    }
    // The tie between these four is a free choice.
    composite_activity senseAnything() {
      workframes:
        workframe wf_cleanAir { repeat: true; do { reading(0); } }
        workframe wf_traceOfGas { repeat: true; do { reading(2); } }
        workframe wf_strongGas { repeat: true; do { reading(9); } }
        workframe wf_obstacle { repeat: true; do { reportObstacle(); } }
    }
  workframes:
    workframe wf_anySeries {
      detectables: detectable found { detect((GasAnalysis.finished = true)) then abort; }
      when(knownval(current.scripted = false))
      do { senseAnything(); }
    }
    workframe wf_fixedSeries {
      detectables: detectable foundEarly { detect((GasAnalysis.finished = true)) then abort; }
      when(knownval(current.scripted = true))
      do {
        reading(0); reading(2); reportObstacle(); reading(2); reportObstacle();
        reading(2); reportObstacle(); reading(0); reading(9);
      }
    }
}
