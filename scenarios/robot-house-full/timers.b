// A timer is set, or switched off, by concluding its state. It counts down and tells the robot.

class Timer {
  attributes:
    public int seconds;
    public symbol state; // off, set, running or elapsed
    public boolean atZero;
  initial_beliefs: (current.state = off);
  initial_facts: (current.state = off); (current.atZero = false);
  activities:
    primitive_activity countDown(int span) { max_duration: span; }
    communicate tellRobot() { with: Robot; about: send(current.state); }
  workframes:
    workframe wf_count {
      repeat: true;
      detectables: detectable rewritten { detect((current.state != running)) then abort; }
      when(knownval(current.state = set))
      do {
        conclude((current.state = running));
        conclude((current.atZero = false));
        countDown(current.seconds);
        conclude((current.atZero = true));
      }
    }
    // A frame of its own, so that a write in the timer's last instant still wins.
    workframe wf_elapse {
      repeat: true;
      detectables: detectable rewritten { detect((current.state)); }
      when(knownval(current.atZero = true) and knownval(current.state = running))
      do { conclude((current.atZero = false)); conclude((current.state = elapsed)); tellRobot(); }
    }
}

object FiveOClock instanceof Timer { initial_facts: (current.seconds = 600); (current.state = set); }
object ReminderTimer instanceof Timer { initial_facts: (current.seconds = 60); }
object BellTimer instanceof Timer { initial_facts: (current.seconds = 10); }
object AnswerBellTimer instanceof Timer { initial_facts: (current.seconds = 10); }
object FridgeOpenTimer instanceof Timer { initial_facts: (current.seconds = 30); }
object FridgeAlertTimer instanceof Timer { initial_facts: (current.seconds = 300); }
object TelevisionTimer instanceof Timer {
  initial_beliefs: (current.state = elapsed);
  initial_facts: (current.seconds = 3600); (current.state = elapsed);
}
