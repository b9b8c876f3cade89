// The state machine that drives. Clearing GasAnalysis.command is what takes a command.
import sensor;
import analysis;

conceptual_class State { relations: public Command takes; }
conceptual_object Waiting instanceof State { }
conceptual_object Going instanceof State { }
conceptual_object Avoiding instanceof State { }
conceptual_object TryingAgain instanceof State { }
conceptual_object GettingOut instanceof State { }
conceptual_object Found instanceof State { }

group Driver {
  attributes: public State state; public boolean flagDropped;
  initial_beliefs:
    (current.state = Waiting);
    (Waiting takes Resume); (Waiting takes Turn); (Waiting takes Stop);
    (Going takes Resume); (Going takes Turn); (Going takes Stop);
    (Avoiding takes Turn);
    (TryingAgain takes Resume); (TryingAgain takes Turn); (TryingAgain takes Stop);
  initial_facts: (current.state = Waiting);
  activities:
    primitive_activity swerve() { max_duration: 2; }
    primitive_activity backOut() { max_duration: 5; }
    primitive_activity dropFlag() { max_duration: 1; }
  workframes:
    workframe wf_resume {
      repeat: true;
      when(knownval(GasAnalysis.command = Resume) and knownval(current.state takes Resume))
      do { conclude((GasAnalysis.command = unknown)); conclude((current.state = Waiting)); }
    }
    workframe wf_turn {
      repeat: true;
      when(knownval(GasAnalysis.command = Turn) and knownval(current.state takes Turn)
        and knownval(current.state != Avoiding))
      do { conclude((GasAnalysis.command = unknown)); conclude((current.state = Going)); }
    }
    workframe wf_tryAgain {
      repeat: true;
      when(knownval(GasAnalysis.command = Turn) and knownval(current.state takes Turn)
        and knownval(current.state = Avoiding))
      do { conclude((GasAnalysis.command = unknown)); conclude((current.state = TryingAgain)); }
    }
    workframe wf_stop {
      when(knownval(GasAnalysis.command = Stop) and knownval(current.state takes Stop))
      do {
        conclude((GasAnalysis.command = unknown));
        conclude((current.state = Found));
        dropFlag();
        conclude((current.flagDropped = true));
      }
    }
    workframe wf_avoid {
      repeat: true; priority: 2;
      when(knownval(Sensor.obstacle = true) and knownval(current.state = Going))
      do { conclude((current.state = Avoiding)); swerve(); }
    }
    // A second obstacle straight after the first means that the vehicle is stuck.
    workframe wf_getOut {
      repeat: true; priority: 2;
      when(knownval(Sensor.obstacle = true) and knownval(current.state = TryingAgain))
      do { conclude((current.state = GettingOut)); backOut(); conclude((current.state = Going)); }
    }
  thoughtframes:
    // An obstacle matters only to a vehicle that is heading somewhere.
    thoughtframe tf_forgetObstacle {
      repeat: true;
      when(knownval(Sensor.obstacle = true)
        and knownval(current.state != Going) and knownval(current.state != TryingAgain))
      do { conclude((Sensor.obstacle = false)); }
    }
}
