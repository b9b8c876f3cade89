// One command for each reading. A command is a handshake: the sender waits until it is taken.

conceptual_class Command { }
conceptual_object Resume instanceof Command { }
conceptual_object Turn instanceof Command { }
conceptual_object Stop instanceof Command { }

agent GasAnalysis {
  attributes: public int threshold; public Command command; public boolean finished;
  initial_beliefs: (current.threshold = 5);
  activities:
    primitive_activity analyse() { max_duration: 1; }
    communicate tellMovement() { with: Movement; about: send(current.command); }
    composite_activity awaitTaken() {
      end_condition: detectable;
      detectables: detectable taken { detect((current.command = unknown)) then end_activity; }
    }
    composite_activity issue(Command order) {
      workframes:
        workframe wf_issue {
          do { analyse(); conclude((current.command = order)); tellMovement(); awaitTaken(); }
        }
    }
  workframes:
    workframe wf_noGas {
      repeat: true;
      when(knownval(Sensor.unanswered = true) and knownval(Sensor.level = 0))
      do { issue(Resume); conclude((Sensor.unanswered = false)); }
    }
    workframe wf_someGas {
      repeat: true;
      when(knownval(Sensor.unanswered = true) and knownval(Sensor.level > 0)
        and knownval(Sensor.level <= current.threshold))
      do { issue(Turn); conclude((Sensor.unanswered = false)); }
    }
    workframe wf_source {
      when(knownval(Sensor.unanswered = true) and knownval(Sensor.level > current.threshold))
      do { issue(Stop); conclude((current.finished = true)); }
    }
}
