// The repaired rules. The numbers are those of the suspicions in the README.
import house;

agent Robot memberof UrgentBehaviours, EverydayBehaviours {
  activities:
    // 1: the timer restarts only if the robot was watching.
    composite_activity stopWatching() {
      workframes:
        workframe wf_clearWatchTV {
          when(knownval(current.watchTV = true))
          do { conclude((current.watchTV = false)); conclude((TelevisionTimer.state = set)); }
        }
    }
  thoughtframes:
    // 2: the fridge alert ranks below the medicine.
    thoughtframe tf_alertFridgeDoor {
      repeat: true; priority: 45;
      when(knownval(current.top < 45) and knownval(FridgeOpenTimer.state = elapsed)
        and knownval(current.fridgeAlerted = false))
      do { conclude((current.top = 45)); conclude((current.chosen = alertFridgeDoor)); }
    }
    // 5: waiting ranks below the television.
    thoughtframe tf_waitHere {
      repeat: true; priority: 25;
      when(knownval(current.top < 25) and knownval(current.waitHere = true))
      do { conclude((current.top = 25)); conclude((current.chosen = waitHere)); }
    }
  workframes:
    // 2 and 3: it can be interrupted. 4: it leaves gotoSofa alone.
    workframe wf_alertFridgeDoor {
      repeat: true;
      detectables: detectable displaced { detect((current.top > 45)) then abort; }
      when(knownval(current.chosen = alertFridgeDoor) and knownval(current.menu = unknown))
      do {
        driveTo(LivingRoom);
        warnOfFridge();
        conclude((current.gotoCharger = false));
        conclude((current.gotoTable = false));
        ask(FridgeMenu);
        conclude((current.fridgeAlerted = true));
        conclude((FridgeAlertTimer.state = set));
        conclude((current.chosen = none), fc:0);
      }
    }
    workframe wf_waitHere {
      repeat: true;
      detectables: detectable displaced { detect((current.top > 25)) then abort; }
      when(knownval(current.chosen = waitHere) and knownval(current.menu = unknown))
      do { pause(2); ask(WaitingMenu); conclude((current.chosen = none), fc:0); }
    }
}
