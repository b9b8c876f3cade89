// The address of a moment, such as `#run-0?at=17:00:05&step=3&who=Robot&tab=frames`, and times as they are typed.

/**
 * As the command line takes it, or with its day, as the page shows it.
 * @param {string} text
 * @returns {number | null} Seconds from the start.
 */
function parseTime(text) {
  const clock = /^(?:day\s*(\d+)\s+)?(\d{1,2}):([0-5]\d)(?::([0-5]\d))?$/.exec(text.trim());
  if (clock) {
    const [day, hours, minutes, seconds] = clock.slice(1).map((field) => Number(field ?? 0));
    const time = hours * 3600 + minutes * 60 + seconds - page.start;
    return hours > 23 ? null : day > 0 ? time + (day - 1) * DAY : (time + DAY) % DAY;
  }
  const length = /^(?=\d)(?:(\d+)d)?(?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s?)?$/.exec(text.trim());
  return length && [DAY, 3600, 60, 1].reduce((sum, unit, index) => sum + unit * Number(length[index + 1] ?? 0), 0);
}

/** The run that the address names, if it names one, and what it says of the moment. */
function readAddress() {
  const named = /^#run-(\d+)(?:\?(.*))?$/.exec(location.hash);
  return { index: named && Number(named[1]), moment: new URLSearchParams(named?.[2] ?? "") };
}

/**
 * @param {View} view
 * @param {URLSearchParams} moment
 */
function goToMoment(view, moment) {
  const time = parseTime(moment.get("at") ?? "");
  if (time !== null) view.moveToTime(time);
  const { first, after } = view.run.instantOf(view.step);
  const step = Math.floor(Number(moment.get("step")));
  if (time !== null && step > 0) view.moveToStep(Math.min(first + step, after) - 1);
  view.lane = view.run.lanes.find((lane) => lane.name === moment.get("who")) ?? view.lane;
  if (view.lane) view.shown.add(view.lane);
  view.tab = TABS.find((tab) => tab === moment.get("tab")) ?? view.tab;
}

let addressTimer = 0;

/** @param {View} view */
function writeAddress(view) {
  const { time, first } = view.run.instantOf(view.step);
  const step = view.cursor < time + 1 ? `&step=${view.step - first + 1}` : "";
  const who = view.lane ? `&who=${encodeURIComponent(view.lane.name)}` : "";
  const at = timeOfDay(view.cursor).replaceAll(" ", "+");
  const address = `#run-${page.runs.indexOf(view.run.data)}?at=${at}${step}${who}&tab=${view.tab}`;
  clearTimeout(addressTimer);
  const write = () => {
    try {
      if (app.view === view && location.hash !== address) history.replaceState(null, "", address);
    } catch {
      // A browser refuses to change it too often.
    }
  };
  write();
  addressTimer = setTimeout(write, 1000);
}
