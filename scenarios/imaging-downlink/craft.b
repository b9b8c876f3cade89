// Four images, one camera and four downlink windows. A time unit is a second.

class Image {
  attributes:
    public int number; public int earliest; public int latest;
    public symbol status; // planned, due, onBoard, sent
  initial_facts: (current.status = planned);
  activities:
    primitive_activity awaitStart(int first, int last) {
      random: true; min_duration: first; max_duration: last;
    }
  workframes:
    workframe wf_fallDue {
      do { awaitStart(current.earliest, current.latest); conclude((current.status = due)); }
    }
}

object Image1 instanceof Image {
  initial_facts: (current.number = 1); (current.earliest = 5); (current.latest = 10);
}
object Image2 instanceof Image {
  initial_facts: (current.number = 2); (current.earliest = 100); (current.latest = 110);
}
object Image3 instanceof Image {
  initial_facts: (current.number = 3); (current.earliest = 500); (current.latest = 800);
}
object Image4 instanceof Image {
  initial_facts: (current.number = 4); (current.earliest = 900); (current.latest = 1000);
}

object Camera instanceof BaseClass {
  activities: primitive_activity expose() { max_duration: 100; }
  workframes:
    workframe wf_takeImage {
      repeat: true;
      variables: forone(Image) image;
      when(knownval(image.status = due))
      do { expose(); conclude((image.status = onBoard)); }
    }
}

// The windows are 200-300, 500-600, 800-900 and 1100-1200.
object Radio instanceof BaseClass {
  attributes: public symbol window; public int windowsLeft; public int imagesSent;
  initial_facts: (current.window = closed); (current.windowsLeft = 4); (current.imagesSent = 0);
  activities:
    primitive_activity awaitWindow() { max_duration: 200; }
    primitive_activity transmit() { max_duration: 100; }
    primitive_activity sendNothing() { max_duration: 100; }
  workframes:
    workframe wf_awaitWindow {
      repeat: true;
      when(knownval(current.window = closed) and knownval(current.windowsLeft > 0))
      do {
        awaitWindow();
        conclude((current.windowsLeft = current.windowsLeft - 1));
        conclude((current.window = opening));
      }
    }
    workframe wf_sendOldestImage {
      repeat: true; priority: 1;
      variables: forone(Image) image;
      when(knownval(current.window = opening) and knownval(image.status = onBoard)
        and knownval(image.number = current.imagesSent + 1))
      do {
        conclude((current.window = open));
        transmit();
        conclude((image.status = sent));
        conclude((current.imagesSent = current.imagesSent + 1));
        conclude((current.window = closed));
      }
    }
    workframe wf_wasteWindow {
      repeat: true;
      when(knownval(current.window = opening))
      do { conclude((current.window = open)); sendNothing(); conclude((current.window = closed)); }
    }
}
