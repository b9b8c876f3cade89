// Three rules that the resident taught, all at the lowest priority.
import house;

group TaughtRules memberof CareOBot {
  attributes: public boolean spokeOfProgramme; public boolean spokeOfMedicine;
  activities:
    primitive_activity speak() { max_duration: 5; }
    primitive_activity keepCompany() { max_duration: 60; }
  workframes:
    workframe wf_programmeReminder {
      repeat: true;
      when(knownval(current.free = true) and knownval(Campanile_Clock.minute = 14 * 60))
      do {
        conclude((current.free = false));
        driveTo(Sofa);
        speak();
        conclude((current.spokeOfProgramme = true));
        keepCompany();
        conclude((current.free = true));
      }
    }
    workframe wf_medicineReminder {
      repeat: true;
      when(knownval(current.free = true) and knownval(Campanile_Clock.minute = 14 * 60))
      do {
        conclude((current.free = false));
        driveTo(Sofa);
        speak();
        conclude((current.spokeOfMedicine = true));
        keepCompany();
        conclude((current.free = true));
      }
    }
    // Nobody puts anything on the tray, so this rule can never run.
    workframe wf_bringTray {
      when(knownval(current.free = true) and knownval(current.trayEmpty = false))
      do { conclude((current.free = false)); driveTo(Sofa); conclude((current.free = true)); }
    }
}
