// A patient needs one dose at nine. A nurse usually brings it; a robot steps in after ten minutes.

area Station instanceof Building { }
area Dock instanceof Building { }
area Bedside instanceof Building { }

path corridor { area1: Station; area2: Bedside; distance: 60; }
path lift { area1: Dock; area2: Bedside; distance: 180; }

agent Patient {
  location: Bedside;
  attributes: public boolean dosed;
  initial_facts: (current.dosed = false);
}

group Carer {
  attributes: public boolean doseIsDue; public boolean gaveDose;
  initial_beliefs: (Patient.dosed = false);
  activities:
    move goToPatient() { location: Bedside; }
    primitive_activity giveDose() { max_duration: 20; }
}

agent Nurse memberof Carer {
  location: Station;
  activities:
    primitive_activity doPaperwork() { random: true; min_duration: 1; max_duration: 600; }
    communicate tellRobot() { max_duration: 10; with: Robot; about: send(Patient.dosed); }
  workframes:
    workframe startShift {
      // She remembers the dose four times in five.
      do { doPaperwork(); conclude((current.doseIsDue = true), bc:80, fc:0); }
    }
    workframe bringDose {
      when(knownval(current.doseIsDue = true) and knownval(Patient.dosed = false))
      do {
        goToPatient();
        giveDose();
        conclude((Patient.dosed = true));
        conclude((current.gaveDose = true));
        tellRobot();
      }
    }
}

agent Robot memberof Carer {
  location: Dock;
  activities: primitive_activity standBy() { max_duration: 600; }
  workframes:
    workframe startShift {
      do { standBy(); conclude((current.doseIsDue = true)); }
    }
    workframe stepIn {
      when(knownval(current.doseIsDue = true) and knownval(Patient.dosed = false))
      do {
        goToPatient();
        giveDose();
        conclude((Patient.dosed = true));
        conclude((current.gaveDose = true));
      }
    }
}
