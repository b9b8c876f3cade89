// Going where the person asks, and asking what to do next on getting there.

group Errands memberof CareOBot {
  attributes: public boolean waitAtKitchen; public boolean waitAtSofa; public boolean waitAtTable;
  initial_beliefs:
    (current.waitAtKitchen = false); (current.waitAtSofa = false); (current.waitAtTable = false);
  workframes:
    workframe wf_goToKitchen {
      repeat: true; priority: 40;
      when(knownval(current.free = true) and knownval(current.gotoKitchen = true))
      do {
        conclude((current.free = false));
        lowerTray();
        driveTo(KitchenEntrance);
        raiseTray();
        conclude((current.gotoKitchen = false), fc:0);
        conclude((current.waitAtKitchen = true));
        conclude((current.free = true));
      }
    }
    workframe wf_goToSofa {
      repeat: true; priority: 40;
      when(knownval(current.free = true) and knownval(current.gotoSofa = true))
      do {
        conclude((current.free = false));
        lowerTray();
        driveTo(Sofa);
        conclude((current.gotoSofa = false), fc:0);
        conclude((current.waitAtSofa = true));
        conclude((current.free = true));
      }
    }
    workframe wf_goToTable {
      repeat: true; priority: 40;
      when(knownval(current.free = true) and knownval(current.gotoTable = true))
      do {
        conclude((current.free = false));
        lowerTray();
        driveTo(Table);
        conclude((current.gotoTable = false));
        conclude((current.waitAtTable = true));
        conclude((current.free = true));
      }
    }
    workframe wf_returnHome {
      repeat: true; priority: 40;
      when(knownval(current.free = true) and knownval(current.gotoCharger = true))
      do {
        conclude((current.free = false));
        lowerTray();
        driveTo(Charger);
        conclude((current.gotoCharger = false));
        conclude((current.free = true));
      }
    }
    workframe wf_kitchenAwait {
      repeat: true; priority: 40;
      when(knownval(current.free = true) and knownval(current.waitAtKitchen = true)
        and knownval(current.location = KitchenEntrance))
      do {
        conclude((current.free = false));
        showMenu(KitchenMenu);
        conclude((current.waitAtKitchen = false));
      }
    }
    workframe wf_sofaAwait {
      repeat: true; priority: 40;
      when(knownval(current.free = true) and knownval(current.waitAtSofa = true)
        and knownval(current.location = Sofa))
      do {
        conclude((current.free = false));
        showMenu(WaitingMenu);
        conclude((current.waitAtSofa = false));
      }
    }
    workframe wf_tableAwait {
      repeat: true; priority: 40;
      when(knownval(current.free = true) and knownval(current.waitAtTable = true)
        and knownval(current.location = Table))
      do {
        conclude((current.free = false));
        showMenu(WaitingMenu);
        conclude((current.waitAtTable = false));
      }
    }
    workframe wf_waitHere {
      repeat: true; priority: 40;
      when(knownval(current.free = true) and knownval(current.waitHere = true))
      do {
        conclude((current.free = false));
        pause(2);
        showMenu(WaitingMenu);
      }
    }
}
