// The behaviours that a higher priority kills. One that still wants to run later starts from the top.

group EverydayBehaviours memberof Scheduler, Screen {
  workframes:
    workframe wf_medicine {
      repeat: true;
      detectables: detectable displaced { detect((current.top > 50)) then abort; }
      when(knownval(current.chosen = medicine) and knownval(current.menu = unknown))
      do {
        driveTo(Sofa);
        announceMedicine();
        conclude((current.hasAnnouncedMedicine = true));
        ask(MedicineMenu);
        conclude((current.medicineDue = false));
        conclude((current.medicineReminder = true));
        conclude((ReminderTimer.state = set));
        conclude((current.chosen = none), fc:0);
      }
    }
    workframe wf_medicineRemind {
      repeat: true;
      detectables: detectable displaced { detect((current.top > 50)) then abort; }
      when(knownval(current.chosen = medicineRemind) and knownval(current.menu = unknown))
      do {
        driveTo(Sofa);
        remindMedicine();
        conclude((current.medicineReminder = false));
        conclude((current.chosen = none), fc:0);
      }
    }
    workframe wf_goToKitchen {
      repeat: true;
      detectables: detectable displaced { detect((current.top > 40)) then abort; }
      when(knownval(current.chosen = goToKitchen) and knownval(current.menu = unknown))
      do {
        lowerTray();
        driveTo(KitchenEntrance);
        raiseTray();
        conclude((current.gotoKitchen = false), fc:0);
        conclude((current.waitAtKitchen = true));
        conclude((current.chosen = none), fc:0);
      }
    }
    workframe wf_goToSofa {
      repeat: true;
      detectables: detectable displaced { detect((current.top > 40)) then abort; }
      when(knownval(current.chosen = goToSofa) and knownval(current.menu = unknown))
      do {
        lowerTray();
        driveTo(Sofa);
        conclude((current.gotoSofa = false), fc:0);
        conclude((current.waitAtSofa = true));
        conclude((current.chosen = none), fc:0);
      }
    }
    workframe wf_goToTable {
      repeat: true;
      detectables: detectable displaced { detect((current.top > 40)) then abort; }
      when(knownval(current.chosen = goToTable) and knownval(current.menu = unknown))
      do {
        lowerTray();
        driveTo(Table);
        conclude((current.gotoTable = false));
        conclude((current.waitAtTable = true));
        conclude((current.chosen = none), fc:0);
      }
    }
    workframe wf_returnHome {
      repeat: true;
      detectables: detectable displaced { detect((current.top > 40)) then abort; }
      when(knownval(current.chosen = returnHome) and knownval(current.menu = unknown))
      do {
        lowerTray();
        driveTo(Charger);
        conclude((current.gotoCharger = false));
        conclude((current.chosen = none), fc:0);
      }
    }
    workframe wf_kitchenAwait {
      repeat: true;
      detectables: detectable displaced { detect((current.top > 40)) then abort; }
      when(knownval(current.chosen = kitchenAwait) and knownval(current.menu = unknown))
      do {
        ask(KitchenMenu);
        conclude((current.waitAtKitchen = false));
        conclude((current.chosen = none), fc:0);
      }
    }
    workframe wf_sofaAwait {
      repeat: true;
      detectables: detectable displaced { detect((current.top > 40)) then abort; }
      when(knownval(current.chosen = sofaAwait) and knownval(current.menu = unknown))
      do {
        ask(WaitingMenu);
        conclude((current.waitAtSofa = false));
        conclude((current.chosen = none), fc:0);
      }
    }
    workframe wf_tableAwait {
      repeat: true;
      detectables: detectable displaced { detect((current.top > 40)) then abort; }
      when(knownval(current.chosen = tableAwait) and knownval(current.menu = unknown))
      do {
        ask(WaitingMenu);
        conclude((current.waitAtTable = false));
        conclude((current.chosen = none), fc:0);
      }
    }
    workframe wf_waitHere {
      repeat: true;
      detectables: detectable displaced { detect((current.top > 40)) then abort; }
      when(knownval(current.chosen = waitHere) and knownval(current.menu = unknown))
      do { pause(2); ask(WaitingMenu); conclude((current.chosen = none), fc:0); }
    }
    workframe wf_continueWatchTV {
      repeat: true;
      detectables: detectable displaced { detect((current.top > 35)) then abort; }
      when(knownval(current.chosen = continueWatchTV) and knownval(current.menu = unknown))
      do {
        lowerTray();
        driveTo(Television);
        ask(WatchingMenu);
        conclude((current.chosen = none), fc:0);
      }
    }
    workframe wf_watchTV {
      repeat: true;
      detectables: detectable displaced { detect((current.top > 30)) then abort; }
      when(knownval(current.chosen = watchTV) and knownval(current.menu = unknown))
      do {
        lowerTray();
        driveTo(Sofa);
        offerToWatch();
        conclude((current.hasOffered = true));
        conclude((current.watchTV = false));
        conclude((TelevisionTimer.state = set));
        ask(OfferMenu);
        conclude((current.chosen = none), fc:0);
      }
    }
}
