// What each answer to a menu does. Each closes the menu, and so frees the robot.

group MenuAnswers memberof CareOBot {
  workframes:
    workframe wf_answerKitchen {
      repeat: true;
      when(knownval(Person.answer = ToKitchen))
      do {
        conclude((current.gotoKitchen = true), fc:0);
        conclude((current.waitHere = false));
        conclude((Person.answer = unknown), fc:0);
        conclude((current.menu = unknown));
        conclude((current.free = true));
      }
    }
    workframe wf_answerSofa {
      repeat: true;
      when(knownval(Person.answer = ToSofa))
      do {
        conclude((current.gotoSofa = true), fc:0);
        conclude((Person.answer = unknown), fc:0);
        conclude((current.menu = unknown));
        conclude((current.free = true));
      }
    }
    workframe wf_answerTable {
      repeat: true;
      when(knownval(Person.answer = ToTable))
      do {
        conclude((current.gotoTable = true));
        conclude((Person.answer = unknown), fc:0);
        conclude((current.menu = unknown));
        conclude((current.free = true));
      }
    }
    workframe wf_answerHome {
      repeat: true;
      when(knownval(Person.answer = Home))
      do {
        conclude((current.gotoCharger = true));
        conclude((current.waitHere = false));
        conclude((current.watchTV = false));
        conclude((Person.answer = unknown), fc:0);
        conclude((current.menu = unknown));
        conclude((current.free = true));
      }
    }
    workframe wf_answerWait {
      repeat: true;
      when(knownval(Person.answer = Wait))
      do {
        conclude((current.waitHere = true));
        conclude((Person.answer = unknown), fc:0);
        conclude((current.menu = unknown));
        conclude((current.free = true));
      }
    }
    workframe wf_answerWatch {
      repeat: true;
      when(knownval(Person.answer = Watch))
      do {
        conclude((current.watchTV = true));
        conclude((current.waitHere = false));
        conclude((Person.answer = unknown), fc:0);
        conclude((current.menu = unknown));
        conclude((current.free = true));
      }
    }
    workframe wf_answerContinue {
      repeat: true;
      when(knownval(Person.answer = Continue))
      do {
        conclude((current.waitHere = false));
        conclude((current.watchTV = false));
        conclude((Person.answer = unknown), fc:0);
        conclude((current.menu = unknown));
        conclude((current.free = true));
      }
    }
}
