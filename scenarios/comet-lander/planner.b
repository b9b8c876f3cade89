// Each workframe is an activity with its constraints. Their ties are the plans that are allowed.
import ovens;

class Planner {
  attributes:
    public int holesDrilled; public boolean drillLoaded;
    public int samples; public int images;
    public int memoryUsed; // of four places
    public boolean compressed; public boolean uplinked;
  initial_facts:
    (current.holesDrilled = 0); (current.drillLoaded = false);
    (current.samples = 0); (current.images = 0); (current.memoryUsed = 0);
    (current.compressed = false); (current.uplinked = false);
  activities:
    primitive_activity drill() { max_duration: 40; }
    primitive_activity loadOven() { max_duration: 20; }
    primitive_activity storeResult() { max_duration: 20; }
    primitive_activity takeImage() { max_duration: 20; }
    primitive_activity uplink() { max_duration: 100; }
    composite_activity compress() {
      activities: primitive_activity pack() { max_duration: 20; }
      workframes:
        workframe wf_freeOnePlace {
          when(knownval(current.memoryUsed > 0))
          do { pack(); conclude((current.memoryUsed = current.memoryUsed - 1)); }
        }
    }
  workframes:
    workframe wf_drill {
      repeat: true; priority: 1;
      when(knownval(current.holesDrilled < 3) and knownval(current.drillLoaded = false))
      do {
        drill();
        conclude((current.holesDrilled = current.holesDrilled + 1));
        conclude((current.drillLoaded = true));
      }
    }
    workframe wf_loadOven {
      repeat: true; priority: 1;
      variables: forone(Oven) oven;
      when(knownval(current.drillLoaded = true) and knownval(oven.state = cool)
        and knownval(oven.hasResult = false))
      do { loadOven(); conclude((current.drillLoaded = false)); conclude((oven.state = on)); }
    }
    workframe wf_storeSample {
      repeat: true; priority: 1;
      variables: forone(Oven) oven;
      when(knownval(oven.hasResult = true) and knownval(current.memoryUsed < 4))
      do {
        storeResult();
        conclude((oven.hasResult = false));
        conclude((current.samples = current.samples + 1));
        conclude((current.memoryUsed = current.memoryUsed + 1));
      }
    }
    workframe wf_takeImage {
      repeat: true; priority: 1;
      when(knownval(current.images < 2) and knownval(current.memoryUsed < 4))
      do {
        takeImage();
        conclude((current.images = current.images + 1));
        conclude((current.memoryUsed = current.memoryUsed + 1));
      }
    }
    workframe wf_compress {
      priority: 1;
      do { compress(); conclude((current.compressed = true)); }
    }
    // Last: when nothing else can be done, now or once an oven is ready.
    workframe wf_uplink {
      when(knownval(current.compressed = true)
        and knownval(Oven1.state = cool) and knownval(Oven2.state = cool))
      do { uplink(); conclude((current.uplinked = true)); }
    }
}
