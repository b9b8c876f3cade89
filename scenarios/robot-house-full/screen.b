// Showing a menu, waiting for the answer with no time limit, and what each answer does.

group Screen memberof CareOBot {
  attributes: public Menu menu;
  initial_beliefs: (current.menu = unknown); (Person.answer = unknown);
  activities:
    communicate display() { with: Person; about: send(current.menu); }
    composite_activity ask(Menu shown) {
      workframes:
        workframe wf_ask {
          do {
            conclude((Person.answer = unknown), fc:0);
            conclude((current.menu = shown));
            display();
            awaitAnswer();
            obey();
          }
        }
    }
    composite_activity awaitAnswer() {
      end_condition: detectable;
      detectables: detectable answered { detect((Person.answer != unknown)) then end_activity; }
    }
    composite_activity obey() {
      workframes:
        workframe wf_answerKitchen {
          when(knownval(Person.answer = ToKitchen))
          do { conclude((current.gotoKitchen = true), fc:0); conclude((current.waitHere = false)); }
        }
        workframe wf_answerSofa {
          when(knownval(Person.answer = ToSofa))
          do { conclude((current.gotoSofa = true), fc:0); }
        }
        workframe wf_answerTable {
          when(knownval(Person.answer = ToTable))
          do { conclude((current.gotoTable = true)); }
        }
        workframe wf_answerHome {
          when(knownval(Person.answer = Home))
          do {
            conclude((current.gotoCharger = true));
            conclude((current.waitHere = false));
            stopWatching();
          }
        }
        workframe wf_answerWait {
          when(knownval(Person.answer = Wait))
          do { conclude((current.waitHere = true)); }
        }
        workframe wf_answerWatch {
          when(knownval(Person.answer = Watch))
          do {
            conclude((current.watchTV = true));
            conclude((TelevisionTimer.state = off));
            conclude((current.waitHere = false));
          }
        }
        workframe wf_answerContinue {
          when(knownval(Person.answer = Continue))
          do { conclude((current.waitHere = false)); stopWatching(); }
        }
    }
    // A timer runs from the last write of its flag, even one that changes nothing.
    composite_activity stopWatching() {
      workframes:
        workframe wf_clearWatchTV {
          do { conclude((current.watchTV = false)); conclude((TelevisionTimer.state = set)); }
        }
    }
  workframes:
    // Between behaviours, whether the last one ended or was killed.
    workframe wf_clearScreen {
      repeat: true;
      when(knownval(current.menu != unknown))
      do { conclude((current.menu = unknown)); conclude((Person.answer = unknown), fc:0); display(); }
    }
}
