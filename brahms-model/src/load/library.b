package brahms.base;

// The order of these attributes fixes their ids.
group BaseGroup {
  attributes: public Area location; public symbol gesture;
  relations: public Concept contains;
}

class BaseClass {
  attributes: public Area location; public symbol gesture;
  relations: public Concept contains;
}

conceptual_class BaseConceptualClass {}

areadef BaseAreaDef {}
areadef World {}
areadef City {}
areadef Building {}

group SystemGroup {
  activities:
    java println(string message) { class: "brahms.base.system.PrintlnActivity"; }
    java println_c(string message, Concept argument) { class: "brahms.base.system.PrintlnActivity"; }
    java println_n(string message, double argument) { class: "brahms.base.system.PrintlnActivity"; }
    java printBelief(Concept aboutConcept, string aboutAttribute, string aboutAttributeType) {
      class: "brahms.base.system.PrintBeliefActivity";
    }
    java retractBelief(Concept subject, string attribute) { class: "brahms.base.system.RetractBeliefsActivity"; }
    java retractBelief(Concept subject, string attribute, map index) {
      class: "brahms.base.system.RetractBeliefsActivity";
    }
}

class SystemClass {
  activities:
    java println(string message) { class: "brahms.base.system.PrintlnActivity"; }
    java println_c(string message, Concept argument) { class: "brahms.base.system.PrintlnActivity"; }
    java println_n(string message, double argument) { class: "brahms.base.system.PrintlnActivity"; }
    java printBelief(Concept aboutConcept, string aboutAttribute, string aboutAttributeType) {
      class: "brahms.base.system.PrintBeliefActivity";
    }
    java retractBelief(Concept subject, string attribute) { class: "brahms.base.system.RetractBeliefsActivity"; }
    java retractBelief(Concept subject, string attribute, map index) {
      class: "brahms.base.system.RetractBeliefsActivity";
    }
}
