// The fix: each reminder is remembered in a flag until it has been given.
import taught;

agent Robot memberof TaughtRules {
  attributes: public boolean programmeOwed; public boolean medicineOwed;
  thoughtframes:
    thoughtframe tf_twoOClock {
      when(knownval(Campanile_Clock.minute = 14 * 60))
      do { conclude((current.programmeOwed = true)); conclude((current.medicineOwed = true)); }
    }
  workframes:
    workframe wf_programmeReminder {
      repeat: true;
      when(knownval(current.free = true) and knownval(current.programmeOwed = true))
      do {
        conclude((current.free = false));
        driveTo(Sofa);
        speak();
        conclude((current.spokeOfProgramme = true));
        keepCompany();
        conclude((current.programmeOwed = false));
        conclude((current.free = true));
      }
    }
    workframe wf_medicineReminder {
      repeat: true;
      when(knownval(current.free = true) and knownval(current.medicineOwed = true))
      do {
        conclude((current.free = false));
        driveTo(Sofa);
        speak();
        conclude((current.spokeOfMedicine = true));
        keepCompany();
        conclude((current.medicineOwed = false));
        conclude((current.free = true));
      }
    }
}
