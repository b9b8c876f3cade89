// The menus on the robot's screen, and the answers that each one offers.

conceptual_class Answer { }
conceptual_object ToKitchen instanceof Answer { }
conceptual_object ToSofa instanceof Answer { }
conceptual_object ToTable instanceof Answer { }
conceptual_object Home instanceof Answer { }
conceptual_object Wait instanceof Answer { }
conceptual_object Watch instanceof Answer { }
conceptual_object Continue instanceof Answer { }

conceptual_class Menu { relations: public Answer offers; }
conceptual_object FridgeMenu instanceof Menu { }
conceptual_object MedicineMenu instanceof Menu { }
conceptual_object KitchenMenu instanceof Menu { }
conceptual_object WaitingMenu instanceof Menu { }
conceptual_object OfferMenu instanceof Menu { }
conceptual_object WatchingMenu instanceof Menu { }

group MenuReader {
  initial_beliefs:
    (FridgeMenu offers ToKitchen); (FridgeMenu offers Wait);
    (MedicineMenu offers ToKitchen); (MedicineMenu offers Home); (MedicineMenu offers Wait);
    (KitchenMenu offers ToSofa); (KitchenMenu offers ToTable);
    (KitchenMenu offers Continue); (KitchenMenu offers Wait);
    (WaitingMenu offers Home); (WaitingMenu offers Wait); (WaitingMenu offers Continue);
    (OfferMenu offers Watch); (OfferMenu offers Home); (OfferMenu offers Continue);
    (WatchingMenu offers Home); (WatchingMenu offers Continue);
}
