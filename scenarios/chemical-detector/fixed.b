// The fix: every state that waits for a command takes Resume and Stop.
import movement;

agent Movement memberof Driver { initial_beliefs: (Avoiding takes Resume); (Avoiding takes Stop); }
