// The medicine, due at 17:00, and the reminder that follows it.

group MedicineRound memberof CareOBot {
  attributes:
    public boolean medicineDue; public boolean announcedMedicine;
    public boolean medicineReminder; public int medicineReminderSince;
  initial_beliefs:
    (current.medicineDue = true); (current.announcedMedicine = false);
    (current.medicineReminder = false); (current.medicineReminderSince = 0);
  activities:
    primitive_activity announceMedicine() { max_duration: 3; }
    primitive_activity remindMedicine() { max_duration: 3; }
  workframes:
    workframe wf_medicineReset {
      repeat: true; priority: 90;
      when(knownval(current.free = true) and knownval(current.medicineDue = false)
        and knownval(Campanile_Clock.time < 17 * 3600))
      do {
        conclude((current.medicineDue = true));
        conclude((current.medicineReminder = false));
      }
    }
    workframe wf_medicine {
      repeat: true; priority: 50;
      when(knownval(current.free = true) and knownval(current.medicineDue = true)
        and knownval(Campanile_Clock.time >= 17 * 3600))
      do {
        conclude((current.free = false));
        driveTo(Sofa);
        announceMedicine();
        conclude((current.announcedMedicine = true));
        showMenu(MedicineMenu);
        conclude((current.medicineDue = false));
        conclude((current.medicineReminder = true));
        conclude((current.medicineReminderSince = Campanile_Clock.time));
      }
    }
    workframe wf_medicineRemind {
      repeat: true; priority: 50;
      when(knownval(current.free = true) and knownval(current.medicineReminder = true)
        and knownval(Campanile_Clock.time >= current.medicineReminderSince + 60))
      do {
        conclude((current.free = false));
        driveTo(Sofa);
        remindMedicine();
        conclude((current.medicineReminder = false));
        conclude((current.free = true));
      }
    }
}
