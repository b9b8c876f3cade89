// The ground floor. A path's distance is the seconds that it takes.

areadef Place { }

area Charger instanceof Place { }
area HallEntrance instanceof Place { }
area KitchenEntrance instanceof Place { }
area Kitchen instanceof Place { }
area DiningRoom instanceof Place { }
area LivingRoom instanceof Place { }
area Sofa instanceof Place { }
area Table instanceof Place { }
area Television instanceof Place { }

path chargerToHall { area1: Charger; area2: HallEntrance; distance: 3; }
path hallToKitchen { area1: HallEntrance; area2: KitchenEntrance; distance: 3; }
path hallToDining { area1: HallEntrance; area2: DiningRoom; distance: 3; }
path intoKitchen { area1: KitchenEntrance; area2: Kitchen; distance: 1; }
path kitchenToDining { area1: KitchenEntrance; area2: DiningRoom; distance: 4; }
path diningToLiving { area1: DiningRoom; area2: LivingRoom; distance: 2; }
path livingToSofa { area1: LivingRoom; area2: Sofa; distance: 1; }
path livingToTable { area1: LivingRoom; area2: Table; distance: 1; }
path livingToTelevision { area1: LivingRoom; area2: Television; distance: 1; }
path tableToSofa { area1: Table; area2: Sofa; distance: 2; }
path tableToTelevision { area1: Table; area2: Television; distance: 2; }
