// The fix: compression only when the buffer holds data.
import planner;

object Lander instanceof Planner {
  workframes:
    workframe wf_compress {
      priority: 1;
      when(knownval(current.memoryUsed > 0))
      do { compress(); conclude((current.compressed = true)); }
    }
}
