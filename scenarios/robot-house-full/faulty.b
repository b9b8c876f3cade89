// The rules as they stand in the house's database.
import house;

agent Robot memberof UrgentBehaviours, EverydayBehaviours { }
