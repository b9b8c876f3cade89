//   Base --60-- Bridge --30-- Airfield --30-- Mast
//       \         |              |           /
//        80       60             50        70
//          \      |              |        /
//           `-- Depot ---70--- Ridge ----'

areadef Place {
  attributes: public boolean toSurvey; public boolean checkpoint;
  relations: public Place road;
}

area Base instanceof Place { }
area Bridge instanceof Place { }
area Depot instanceof Place { }
area Ridge instanceof Place { }
area Mast instanceof Place { }
area Airfield instanceof Place { } // the restricted zone

path baseToBridge { area1: Base; area2: Bridge; distance: 60; }
path baseToDepot { area1: Base; area2: Depot; distance: 80; }
path bridgeToDepot { area1: Bridge; area2: Depot; distance: 60; }
path bridgeToAirfield { area1: Bridge; area2: Airfield; distance: 30; }
path depotToRidge { area1: Depot; area2: Ridge; distance: 70; }
path ridgeToAirfield { area1: Ridge; area2: Airfield; distance: 50; }
path ridgeToMast { area1: Ridge; area2: Mast; distance: 70; }
path airfieldToMast { area1: Airfield; area2: Mast; distance: 30; }

// Nobody flies back to Base during the mission.
group MapReader {
  initial_beliefs:
    (Base road Bridge); (Base road Depot);
    (Bridge road Depot); (Bridge road Airfield);
    (Depot road Bridge); (Depot road Ridge);
    (Ridge road Depot); (Ridge road Airfield); (Ridge road Mast);
    (Airfield road Bridge); (Airfield road Ridge); (Airfield road Mast);
    (Mast road Airfield); (Mast road Ridge);
    (Bridge.checkpoint = true); (Ridge.checkpoint = true);
}
